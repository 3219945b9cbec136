format: 1
name: stored
version: 3
mode: precommit
max_elements: 8
requires:
  - {ops: [neg], dtypes: [float32]}
