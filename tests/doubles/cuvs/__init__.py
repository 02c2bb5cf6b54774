"""A stand-in for cuVS's exact search."""

__version__ = "26.10.0"
