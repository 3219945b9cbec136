target: kernels.py
name: stored
options: {}
declarations: {accuracy: strict}
waivers: waivers.yaml
