"""A made-up table of customers, to try `read_records` on."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...options import check_count
from ...tables import from_arrow

_CUSTOMERS_A_RING = 500


def customers(n_customers: int = 2000, *, random_state: int = 0) -> pd.DataFrame:
    """Return one row a `customer`, with an `email`, `card`, `device` and `ip`.

    Relatives share an IP and sometimes a card. A quarter use public IPs, and some emails and
    devices are placeholders. Each `ring` (else -1) has 10 to 40 customers on one device and one
    card, who often have a `chargeback`.
    """
    n = check_count("n_customers", n_customers, least=100)
    rng = np.random.default_rng(check_count("random_state", random_state, least=0))
    own = np.arange(n)
    home = np.maximum.accumulate(np.where(rng.random(n) < 0.6, own, 0))
    card, device = np.where(rng.random(n) < 0.5, home, own), own + 1
    ip = np.where(rng.random(n) < 0.25, n + rng.zipf(1.4, n) % (n // 100), home)
    device[rng.random(n) < 0.06] = 0

    sizes = rng.integers(10, 41, max(n // _CUSTOMERS_A_RING, 1))
    ring, members = np.full(n, -1), rng.choice(n, sizes.sum(), replace=False)
    ring[members] = np.arange(len(sizes)).repeat(sizes)
    device[members] = n + 1 + ring[members]
    card[members] = n + ring[members]
    return pd.DataFrame(
        {
            "customer": _text("c", own),
            "email": _text("user", own, "@example.org").mask(
                rng.random(n) < 0.1, "none@example.org"
            ),
            "card": _text("card-", card + 1000).mask(rng.random(n) < 0.15),
            "device": _text("device-", device).mask(device == 0, "unknown"),
            "ip": _text("10.", ip >> 16, ".", ip >> 8 & 255, ".", ip & 255),
            "chargeback": rng.random(n) < np.where(ring < 0, 0.02, 0.5),
            "ring": ring,
        }
    )


def _text(*parts: str | np.ndarray) -> pd.Series:
    texts = (part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts)
    return from_arrow(pa.chunked_array([pc.binary_join_element_wise(*texts, "")]))
