"""The stops of tests/kernels/test_every_kernel.py, in a module for each family of kernels.

A module's `STOPS` pairs a call with the name of an input in `inputs.py`, or with a function that
makes one. The call takes that input and a device's name, and returns tables.
"""
