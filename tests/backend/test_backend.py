"""Choosing a device, sizing batches, limits and progress."""

import io
import subprocess
import sys
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import Mock

import pytest

from gpucommunity import InputError, OutOfMemoryError
from gpucommunity.backend import (
    _host_limits,
    _progress,
    _sources,
    progress_bar,
    select_device,
    stream_key,
)

MB = 10**6


def test_importing_loads_no_gpu_or_plotting_library():
    # With the doubles on the path, even an import that tolerates their absence would show.
    script = (
        "import sys; sys.path += sys.argv[1:]; from gpucommunity import *;"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    doubles = Path(__file__).parents[1] / "doubles"
    loaded = subprocess.check_output([sys.executable, "-c", script, doubles], text=True).split()

    assert "gpucommunity" in loaded
    assert not {"cuda", "cudf", "cugraph", "cupy", "matplotlib", "pylibcugraph"} & set(loaded)


def test_every_kernel_has_a_signature_that_can_be_packed():
    assert all(_sources.signature(kernel).parameters for kernel in _sources.kernel_files())


def test_batches_that_do_not_fit_are_halved(device):
    def work(batch):
        if len(batch) > 3:
            raise MemoryError
        return list(batch)

    done = list(device.in_batches(20, 1, work, "testing"))

    assert [item for _, items in done for item in items] == list(range(20))
    assert [len(batch) for batch, _ in done] == [2] * 10


@pytest.mark.gpu
@pytest.mark.parametrize(("estimate", "largest"), [(MB, 6), (1, 10)], ids=["right", "too low"])
def test_batches_fit_the_free_memory(memory_cap, estimate, largest):
    gpu = select_device("gpu")

    def work(batch):
        return gpu.xp.empty((len(batch), MB), "u1").size

    with memory_cap(10 * MB + MB // 2):
        done = list(gpu.in_batches(40, estimate, work, "testing"))

    assert sum(count for _, count in done) == 40 * MB
    assert max(len(batch) for batch, _ in done) == largest


@pytest.mark.gpu
def test_one_item_that_does_not_fit_reports_needed_and_free(memory_cap):
    gpu = select_device("gpu")

    def work(batch):
        return [gpu.xp.ones(6 * MB, "u1") for _ in range(2)]

    message = r"sorting needs about 0\.012 GB and the GPU has 0\.01 GB free; use a device"
    with memory_cap(10 * MB), pytest.raises(OutOfMemoryError, match=message):
        list(gpu.in_batches(5, 12 * MB, work, "sorting"))


def test_work_past_all_memory_is_refused_at_once(device):
    device.require_memory(1, "sorting", "sort less")
    with pytest.raises(OutOfMemoryError, match=r"needs about 1e\+06 GB .* GB free; sort less"):
        device.require_memory(10**15, "sorting", "sort less")


@pytest.mark.parametrize("value", ["0", "-1", "two", "1.5"])
def test_a_bad_thread_count_is_refused(monkeypatch, value):
    monkeypatch.setenv("GPUCOMMUNITY_THREADS", value)
    with pytest.raises(InputError, match="set it to 1 or more"):
        _host_limits.usable_cores()


def test_a_containers_limits_are_respected(monkeypatch, tmp_path):
    monkeypatch.delenv("GPUCOMMUNITY_THREADS", raising=False)
    monkeypatch.setattr(_host_limits, "_CGROUP", tmp_path)
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text("5000\n")
    (tmp_path / "memory.stat").write_text("anon 2000\nfile 2500\n")

    assert (_host_limits.usable_cores(), _host_limits.free_host_bytes()) == (1, 3000)


@pytest.mark.parametrize(
    ("show", "on_terminal", "is_long", "drawn"),
    [
        (True, False, True, True),
        (None, True, True, True),
        (None, False, True, False),
        (False, True, True, False),
        (True, True, False, False),
    ],
)
def test_progress_shows_for_long_work_when_wanted(
    monkeypatch, capsys, show, on_terminal, is_long, drawn
):
    stderr = io.StringIO()
    stderr.isatty = lambda: on_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(_progress, "QUIET_SECONDS", -1 if is_long else 1e9)

    with redirect_stderr(stderr), progress_bar("Sampling", 2, show) as advance:
        advance(1)
        advance(1)

    assert ("Sampling" in stderr.getvalue()) if drawn else not stderr.getvalue()
    assert not capsys.readouterr().out


def test_progress_in_a_notebook_is_one_output_that_is_cleared(monkeypatch, capsys):
    ipython = Mock()
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setitem(sys.modules, "IPython.display", ipython)
    monkeypatch.setattr(_progress, "QUIET_SECONDS", -1)
    monkeypatch.setattr(_progress, "REDRAW_SECONDS", -1)

    with progress_bar("Sampling", 4, None) as advance:
        advance(1)
        advance(2)

    ipython.display.assert_called_once()
    *redrawn, cleared = ipython.display.return_value.update.call_args_list
    assert redrawn[-1].args[0].tasks[0].percentage == 75
    assert cleared.args == ({"text/plain": ""},)
    assert capsys.readouterr() == ("", "")


def test_streams_differ_by_seed_and_purpose():
    keys = {stream_key(seed, *purpose) for seed in (-1, 0, 1) for purpose in [(), ("a",), ("a", 1)]}

    assert len(keys) == 9
    with pytest.raises(InputError, match=r"random_state is 0\.5; pass a whole number"):
        stream_key(0.5)
