"""The targets that ship with kernelproof. Each is written as a user would write one."""
