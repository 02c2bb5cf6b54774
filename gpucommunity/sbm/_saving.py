"""What a saved ensemble keeps of its chains."""

from typing import Any

import numpy as np

from ..backend import PANDAS, Frame
from ..storage import Saved
from ._chains import MOVES
from ._diagnostics import Diagnostics

_FACTS = ("chains", "warmup", "thin", "agreement", "weights_ignored", "shared_start")


def diagnostics_to_save(chains: Diagnostics) -> tuple[dict[str, Frame], dict[str, Any]]:
    moves = {"move": np.array(MOVES), "proposed": chains._proposed, "accepted": chains._accepted}
    tables = {
        "traces": PANDAS.table({name: trace.ravel() for name, trace in chains._traces.items()}),
        "group_counts": PANDAS.table({"k": chains._k}),
        "moves": PANDAS.table(moves),
    }
    facts = {name: getattr(chains, name) for name in _FACTS}
    return tables, facts | ({"restarts": True} if chains._are_related else {})


def saved_diagnostics(saved: Saved) -> Diagnostics:
    facts, traces = {"shared_start": False} | saved.summary["diagnostics"], saved.tables["traces"]
    moves = saved.tables["moves"].set_index("move").reindex(MOVES, fill_value=0)
    return Diagnostics(
        **{name: facts[name] for name in _FACTS},
        _traces={name: traces[name].to_numpy().reshape(facts["chains"], -1) for name in traces},
        _k=saved.tables["group_counts"]["k"].to_numpy(),
        _proposed=moves["proposed"].to_numpy(),
        _accepted=moves["accepted"].to_numpy(),
        _frames=PANDAS,
        # Format 1 may hold chains that restarted from others. Errors between those would be false.
        _are_related=bool(facts.get("restarts")),
    )
