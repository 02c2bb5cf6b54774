"""Compile every kernel of the installed package with NVRTC, as CuPy will. Needs no GPU."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from cuda.bindings import nvrtc

from gpucommunity.backend import BLOCK_LANES, WARP_LANES
from gpucommunity.backend._sources import NVRTC_OPTIONS, kernel_files, sources, translation_unit

ARCHITECTURES = ("sm_75", "sm_90")
ALSO_NARROW = ("modularity/", "sbm/")  # launched with blocks of one warp too
# Warning 177 is for unused names, and no file uses all of a header.
OPTIONS = (*NVRTC_OPTIONS, "--diag-suppress=177")


def compile_file(file: str, lanes: int, architecture: str) -> str:
    """Return the compiler's complaints, warnings included."""
    source = translation_unit(file, lanes).encode()
    _, program = nvrtc.nvrtcCreateProgram(source, file.encode(), 0, [], [])
    options = [option.encode() for option in (*OPTIONS, f"--gpu-architecture={architecture}")]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    return log.decode().strip("\0") or (status.name if status else "")


def main() -> None:
    kernels = Path(__file__).parents[1] / "kernels"
    in_checkout = {str(path.relative_to(kernels)) for path in kernels.glob("*/*.cu*")}
    if missing := in_checkout - sources().keys():
        sys.exit(f"the installed package lacks {sorted(missing)}")
    files = sorted(set(kernel_files().values()))
    jobs = [
        *product(files, [BLOCK_LANES], ARCHITECTURES),
        *product(
            [file for file in files if file.startswith(ALSO_NARROW)], [WARP_LANES], ARCHITECTURES
        ),
    ]
    with ThreadPoolExecutor() as pool:
        complaints = [text for text in pool.map(lambda job: compile_file(*job), jobs) if text]
    if complaints:
        sys.exit("\n".join(complaints))
    print(f"{len(kernel_files())} kernels compile for {' and '.join(ARCHITECTURES)}")


if __name__ == "__main__":
    main()
