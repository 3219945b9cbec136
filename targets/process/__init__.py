"""Running a target in a process of its own, over shared memory."""
