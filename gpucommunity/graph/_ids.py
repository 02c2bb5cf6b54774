from ..tables import (  # noqa: F401
    TEXT,
    frames_of,
    holds_objects,
    id_series,
    is_blank,
    is_integer,
    one_type,
    packed_if_text,
    plain_id,
)
