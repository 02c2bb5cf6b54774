"""`load`: whatever was saved, back from its folder."""

from os import PathLike
from typing import Any

from .backend import DeviceName, public_call, select_device
from .detection import Result
from .ensemble import Blocks, Consensus, Ensemble
from .errors import InputError
from .modularity import ModularityPartition
from .noise import Pool
from .partition import Partition
from .sbm import SBMEnsemble
from .storage import load_folder
from .tracking import History

_RESULTS: dict[str, type[Partition | History]] = {
    "detect": Result,
    "track": History,
    "louvain": ModularityPartition,
    "leiden": ModularityPartition,
    "consensus": Consensus,
    "blocks": Blocks,
    "mode": Partition,
    "window": Partition,
    "noise": Partition,
    "predict": Partition,
    "profile": Partition,
}
_ENSEMBLES: dict[str, type[Ensemble]] = {"ensemble": Ensemble, "pool": Pool, "sbm": SBMEnsemble}


@public_call
def load(path: str | PathLike[str], *, device: DeviceName = "auto") -> Any:
    """Read a folder that any `save` method or any command wrote.

    Parameters
    ----------
    device
        Where an ensemble's samples go.

    Returns
    -------
    Partition, History or Ensemble
        Of the class that was saved. The folders of the commands `noise`, `predict` and `profile`
        give a plain `Partition`, with all that they hold in `.tables` and `.summary`. Tables are
        pandas, and IDs that were neither integers nor text are now their text.
    """
    saved = load_folder(path)
    with saved.trusting():
        if saved.kind in _RESULTS:
            return _RESULTS[saved.kind]._from_saved(saved)
        if saved.kind in _ENSEMBLES:
            return _ENSEMBLES[saved.kind]._from_saved(saved, select_device(device))
    raise InputError(
        f"{str(saved.folder)!r} holds the unknown kind {saved.kind!r}; upgrade gpucommunity"
    )
