from ..tables import (  # noqa: F401
    as_numbers,
)
