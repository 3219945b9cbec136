target: kernels.py
name: stored
declarations:
  neg/float32: {accuracy: strict}
waivers: waivers.yaml
