name: full
version: 1
description: Every operation, dtype and arrangement, with special values and invalid arguments.
arrangements: all
block_scales: true
invalid_arguments: true
requires:
  - {ops: all, dtypes: all}
