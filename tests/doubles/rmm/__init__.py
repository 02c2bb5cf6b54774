"""A stand-in for RMM: its kinds of resource, and how little each tells of what it holds."""

from . import mr

__all__ = ["mr"]
