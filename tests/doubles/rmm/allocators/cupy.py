import cupy

from rmm import mr

__all__ = ["cupy", "rmm_cupy_allocator"]


def rmm_cupy_allocator(nbytes):
    return mr.get_current_device_resource().allocate(nbytes)
