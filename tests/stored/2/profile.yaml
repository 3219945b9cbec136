format: 1
name: stored
version: 4
mode: precommit
depth: 1
max_elements: 8
waivers: true
max_waived: 0.2
requires:
  - {ops: [neg], dtypes: [float32]}
