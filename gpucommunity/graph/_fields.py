from ..tables import (  # noqa: F401
    MISSING_WORDS,
    integers_if_so_spelt,
    refuse_rounded_text,
)
