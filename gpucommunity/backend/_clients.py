"""Choosing the device for a call, with or without a Dask cluster behind it."""

from collections.abc import Iterator, Sized
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeAlias

from ..errors import InputError, UnavailableError
from ..options import check_choice
from ._device import Device
from ._select import DeviceName, own_device

Client: TypeAlias = Any
"""A `dask.distributed.Client`, or None."""

_SECONDS_TO_CONNECT = 5


def select_device(
    name: DeviceName | Device = "auto",
    client: Client = None,
    *,
    data: Sized | None = None,
    passes: float = 1,
    kernels: bool = True,
) -> Device:
    """Return the device to run kernels on.

    "auto" is the GPU if there is one, unless `data` (a column or array of edges or rows) is on
    the host and too short for so many passes over it to repay a GPU. With a client, the name
    binds its workers, and this process need not have a GPU itself. Without `kernels`, a CPU
    will do whose kernels are not built.
    """
    if isinstance(name, Device):
        return name
    check_choice("device", name, DeviceName)
    if client is None:
        return own_device(name, data, passes, kernels)
    _require_dask()
    from ._cluster import Cluster

    return own_device("auto" if name == "gpu" else name).with_cluster(Cluster(client, name))


@contextmanager
def connect(address: str | None) -> Iterator[Client]:
    """Yield a client of the scheduler at an address, or None for no address."""
    if address is None:
        yield None
        return
    _require_dask()
    import distributed

    try:
        # Dask would take an empty address or a missing port as leave to choose its own.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError as error:
        raise InputError(f"the scheduler is {address!r}; pass it as tcp://HOST:PORT") from error
    except OSError as error:
        raise UnavailableError(
            f"no Dask scheduler answers at {address!r}; check the address and that it is running"
        ) from error
    with client:
        yield client


def _require_dask() -> None:
    if find_spec("distributed") is None:
        raise UnavailableError("Dask is not installed; install gpucommunity's extra dask")
