"""`load`: whatever was saved, back from its folder."""

from os import PathLike
from typing import Any

from .backend import DeviceName, public_call, select_device
from .detection import result_from
from .ensemble import Ensemble
from .errors import InputError
from .noise import Pool
from .sbm import SBMEnsemble
from .storage import load_folder

_ENSEMBLES: dict[str, type[Ensemble]] = {"ensemble": Ensemble, "pool": Pool, "sbm": SBMEnsemble}


@public_call
def load(path: str | PathLike[str], *, device: DeviceName = "auto") -> Any:
    """Read a folder that `Result.save`, `Ensemble.save` or `gpucommunity detect -o` wrote.

    Parameters
    ----------
    device
        Where an ensemble's samples go.

    Returns
    -------
    Result or Ensemble
        Of the class that was saved. Its tables are pandas, and IDs that were neither integers
        nor text are now their text.
    """
    saved = load_folder(path)
    if saved.kind == "detect":
        return result_from(saved)
    if saved.kind not in _ENSEMBLES:
        raise InputError(
            f"{str(path)!r} holds the tables of {saved.kind!r}, not a result of 'detect' or an "
            "ensemble; read them with pandas.read_parquet"
        )
    try:
        return _ENSEMBLES[saved.kind].from_saved(saved, select_device(device))
    except KeyError as error:
        raise saved.lacks(error.args[0]) from error
