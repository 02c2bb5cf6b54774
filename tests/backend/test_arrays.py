"""The array steps that stand in for what CuPy lacks or compiles slowly."""

import numpy as np
import pytest

from gpucommunity.backend import add_at, any_true, count_true, least_in_runs, max_at, to_host


class Proxy(np.ndarray):
    """What cudf.pandas gives for a NumPy array."""

    @property
    def __cuda_array_interface__(self):
        return self.__array_interface__


def test_an_array_of_cudf_pandas_is_a_host_array(device):
    proxy = np.arange(3).view(Proxy)

    assert type(to_host(proxy)) is np.ndarray
    assert to_host(device.asarray(proxy)).tolist() == [0, 1, 2]


@pytest.mark.parametrize("flags", [[], [0], [1], [0] * 300, [0, 0, 1] * 300])
def test_masks_reduce_as_in_numpy(device, flags):
    mask = device.asarray(np.array(flags, bool))

    assert (any_true(mask), count_true(mask)) == (any(flags), sum(flags))
    assert not any_true(mask[::3][1:])


def test_the_least_of_each_run_is_told_apart_to_the_last_bit(device):
    rng = np.random.default_rng(0)
    choices = [0.0, -0.0, np.inf, 1e300, -1e300, 5e-324, 0.1, np.nextafter(0.1, 0), -0.1]
    values = rng.choice(choices, (200, 3))

    found = least_in_runs(*map(device.asarray, (np.arange(600) // 3, values.ravel())), device)

    assert to_host(found).tolist() == (3 * np.arange(200) + values.argmin(axis=1)).tolist()


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_scattered_sums_and_maxima_equal_numpys(device, dtype):
    rng = np.random.default_rng(0)
    places, values = rng.integers(7, size=50), rng.integers(-(2**31), 2**31, 50, dtype)
    sums, best = device.xp.zeros(8, np.int64), device.xp.zeros(8, np.int64)

    add_at(sums, device.asarray(places), device.asarray(values))
    add_at(sums, device.asarray(places), -3)
    max_at(best, device.asarray(places), device.asarray(abs(values)))

    groups = [values[places == place].tolist() for place in range(8)]
    assert to_host(sums).tolist() == [sum(group) - 3 * len(group) for group in groups]
    assert to_host(best).tolist() == [max(map(abs, group), default=0) for group in groups]
