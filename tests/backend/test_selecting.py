"""Choosing a device, and naming a GPU library that cannot be used."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gpucommunity import InputError, UnavailableError, louvain, read_graph
from gpucommunity.backend import _cpu, _libraries, _select, select_device
from gpucommunity.modularity import graph_and_device

TRIANGLE = [(0, 1), (1, 2), (2, 0)]


@pytest.fixture
def look_afresh():
    """Have the test, and those after it, look for the libraries anew."""
    lookups = [_select.why_no_gpu, _libraries.why_not, _cpu.host_library]
    for lookup in lookups:
        lookup.cache_clear()
    yield
    for lookup in lookups:
        lookup.cache_clear()


def fails():
    raise RuntimeError("libnvrtc.so.13: no such file\nand much more")


def cupy_with(version="14.0.1", has_card=True, nvrtc_version=lambda: (13, 0)):
    cuda = SimpleNamespace(
        is_available=lambda: has_card, nvrtc=SimpleNamespace(getVersion=nvrtc_version)
    )
    return SimpleNamespace(__spec__="cupy", __version__=version, cuda=cuda)


def test_an_unknown_device_is_refused():
    with pytest.raises(InputError, match=r"'cuda'; choose 'auto', 'gpu' or 'cpu'"):
        select_device("cuda")


@pytest.mark.usefixtures("look_afresh")
@pytest.mark.parametrize(
    ("cupy", "reason"),
    [
        (None, "not installed; install .* cu12 or cu13"),
        (cupy_with(has_card=False), "nvidia-smi"),
        (cupy_with("13.6.0"), "CuPy 13.6.0 is too old; upgrade it to 14.0.1"),
        (cupy_with("14.0.0"), "too old"),
        (cupy_with(nvrtc_version=fails), r"no NVRTC \(.*no such file\); install"),
    ],
)
def test_a_missing_gpu_is_an_error_only_when_asked_for(monkeypatch, cupy, reason):
    monkeypatch.setitem(sys.modules, "cupy", cupy)

    assert select_device("auto").name == "cpu"
    with pytest.raises(UnavailableError, match=f"{reason}.*or choose the device 'cpu'$"):
        select_device("gpu")


@pytest.mark.usefixtures("look_afresh")
@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("cupy/notes.txt", "", "cupy is taken for CuPy; rename it"),
        ("cupy/__init__.py", "", "cupy is taken for CuPy; rename it"),
        ("cupy.py", "", r"cupy\.py is taken for CuPy; rename it"),
        ("cupy.py", "raise OSError('no libcudart')", r"broken \(OSError: no libcudart\); uninst"),
    ],
)
def test_a_stray_or_broken_cupy_is_named(monkeypatch, tmp_path, caplog, file, text, reason):
    louvain(TRIANGLE, device="cpu")  # all else is imported while the usual path holds
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(text)
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    monkeypatch.setitem(sys.modules, "cupy", None)
    del sys.modules["cupy"]

    with pytest.raises(UnavailableError, match=reason):
        select_device("gpu")
    assert "does without cupy" in caplog.text
    assert louvain(TRIANGLE).device == "cpu"


@pytest.mark.gpu
@pytest.mark.usefixtures("look_afresh")
def test_a_gpu_does_without_a_rapids_that_is_too_old(monkeypatch, caplog):
    for name in "cudf", "pylibcugraph":
        monkeypatch.setitem(sys.modules, name, SimpleNamespace(__version__="26.02.01"))

    found = louvain(TRIANGLE, device="gpu")

    assert (found.device, found.engine, select_device("gpu").frames.name) == (
        "gpu",
        "native",
        "pandas",
    )
    assert "cuDF 26.02.01 is too old; upgrade it to 26.8" in caplog.text
    with pytest.raises(UnavailableError, match=r"cuGraph 26\.02\.01 is too old"):
        louvain(TRIANGLE, engine="cugraph", device="gpu")


@pytest.mark.usefixtures("look_afresh")
def test_a_missing_host_build_names_the_compiler(monkeypatch):
    monkeypatch.setitem(sys.modules, "gpucommunity.backend._host_kernels", None)

    with pytest.raises(UnavailableError, match=r"install g\+\+ or clang\+\+, then reinstall"):
        select_device("cpu")


@pytest.mark.usefixtures("look_afresh")
def test_a_host_build_that_does_not_load_says_why(monkeypatch, tmp_path):
    (tmp_path / "_host_kernels.so").touch()
    monkeypatch.setattr("gpucommunity.backend.__path__", [str(tmp_path)])

    with pytest.raises(UnavailableError, match=r"do not load \(.*_host_kernels\.so"):
        select_device("cpu")


@pytest.mark.gpu
def test_auto_takes_the_cpu_for_little_work_on_the_host(monkeypatch):
    monkeypatch.setattr(_select, "LEAST_GPU_WORK", 30)
    graph = read_graph(TRIANGLE, device="cpu")

    def chosen(device="auto", **options):
        return graph_and_device(graph, device, **options)[1].name

    assert (chosen(runs=9), chosen(runs=10)) == ("cpu", "gpu")
    assert chosen("gpu") == chosen(engine="cugraph") == select_device().name == "gpu"
    assert chosen("cpu", runs=10) == "cpu"
    assert select_device(data=select_device("gpu").asarray(np.arange(3))).name == "gpu"
    assert select_device(data=pd.Series(range(3))).name == "cpu"


@pytest.mark.rapids
def test_auto_leaves_a_cudf_column_on_the_gpu(monkeypatch):
    monkeypatch.setattr(_select, "LEAST_GPU_WORK", 30)

    assert select_device(data=_libraries.require("cudf").Series([1, 2])).name == "gpu"


@pytest.mark.gpu
@pytest.mark.usefixtures("look_afresh")
def test_auto_takes_the_gpu_for_any_work_where_the_cpu_cannot_run(monkeypatch):
    monkeypatch.setattr(_select, "LEAST_GPU_WORK", 30)
    monkeypatch.setitem(sys.modules, "gpucommunity.backend._host_kernels", None)

    assert select_device(data=range(3)).name == "gpu"


@pytest.mark.gpu
def test_little_work_does_not_import_cupy():
    script = (
        "import sys; from gpucommunity.backend import select_device as select;"
        "print(select(data=range(999_999)).name, 'cupy' in sys.modules);"
        "print(select(data=range(1000), passes=1000).name)"
    )

    printed = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert printed.split() == ["cpu", "False", "gpu"]
