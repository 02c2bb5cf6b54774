"""What a saved ensemble keeps of its chains."""

from typing import Any

import numpy as np

from ..backend import PANDAS, Frame
from ..storage import Saved
from ._chains import MOVES
from ._diagnostics import Diagnostics

_FACTS = ("chains", "warmup", "thin", "restarts", "agreement", "weights_ignored", "shared_start")


def diagnostics_to_save(chains: Diagnostics) -> tuple[dict[str, Frame], dict[str, Any]]:
    moves = {"move": np.array(MOVES), "proposed": chains._proposed, "accepted": chains._accepted}
    tables = {
        "traces": PANDAS.table({name: trace.ravel() for name, trace in chains._traces.items()}),
        "group_counts": PANDAS.table({"k": chains._k}),
        "moves": PANDAS.table(moves),
    }
    return tables, {name: getattr(chains, name) for name in _FACTS}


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
    )
