"""Runs the install and entry commands of docker/Dockerfile, without Docker.

A stage gets a fresh environment and a folder that stands for its root. The argument is the folder
that check_installs left, with its snapshot of the source and its core dependencies. A RAPIDS base
is played by the emulated GPU, the lack of a compiler, and a conda folder that is closed to others.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from string import Template

CHECKOUT = Path(__file__).resolve().parents[1]
SCRATCH = Path(sys.argv[1]).resolve()
IMAGE_PATH = re.compile(r"(?<![\w.])/(?:data|home|opt|source|tmp|wheels)\b")


class Stage:
    def __init__(self, name, base):
        self.root, self.user = SCRATCH / "images" / name, "root"
        self.folder, self.entrypoint, self.command = self.root, [], []
        prefix = self.root / "python"
        venv.create(prefix, symlinks=True)
        (packages,) = prefix.glob("lib/python*/site-packages")
        (packages / "shared.pth").write_text(sysconfig.get_path("purelib"))
        self.variables = os.environ | {
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "CXXFLAGS": "-O0",
            "PIP_NO_COMPILE": "0",  # pip reads this one inverted
            "PIP_QUIET": "1",
            **{f"JUPYTER_{kind}_DIR": str(self.root / kind) for kind in ("CONFIG", "DATA")},
        }
        if base.startswith("rapidsai/"):
            self.variables |= {"CC": "no-compiler", "CXX": "no-compiler"}
            (conda := self.root / "opt/conda/bin").mkdir(parents=True)
            (conda / "python").touch()
            for path in conda.parent, conda, conda / "python":
                path.chmod(0o770)

    def inside(self, text):
        return IMAGE_PATH.sub(lambda path: f"{self.root}{path[0]}", text)

    def start(self, *arguments, **options):
        self.folder.mkdir(parents=True, exist_ok=True)
        return subprocess.Popen(
            arguments, cwd=self.folder, env=self.variables, text=True, **options
        )

    def output(self, *arguments):
        with self.start(*arguments, stdout=subprocess.PIPE) as process:
            printed = process.stdout.read()
        assert process.returncode == 0, (arguments, printed)
        return printed


def copy_context(part, target):
    lines = (CHECKOUT / ".dockerignore").read_text().splitlines()
    admitted = {line[1:] for line in lines if line.startswith("!")}
    source = SCRATCH / "source"
    assert part in {".", *admitted}, f".dockerignore leaves out {part}"
    shutil.copytree(
        source / part,
        target,
        ignore=lambda at, names: set(names) - admitted if Path(at) == source else (),
    )


def build():
    """Yield each stage with its name. One that is built on another shares its files."""
    stages, values = {}, {}
    for block in re.split(r"^(?=FROM )", (CHECKOUT / "docker/Dockerfile").read_text(), flags=re.M):
        name = None
        for verb, text in re.findall(r"^([A-Z]+) (.*)", block, re.M):
            match verb, Template(text).safe_substitute(values).split():
                case "ARG", [assignment]:
                    values.update([assignment.split("=")])
                case "FROM", [base, "AS", name]:
                    stage = stages[name] = stages.get(base) or Stage(name, base)
                case "COPY", [origin, source, target] if origin.startswith("--from="):
                    other = stages[origin.removeprefix("--from=")]
                    shutil.copytree(other.inside(source), stage.inside(target))
                case "COPY", [*_, part, target]:
                    copy_context(part, stage.inside(target))
                case "RUN", _:
                    stage.output("sh", "-c", stage.inside(text))
                case "ENV", assignments:
                    stage.variables.update(stage.inside(each).split("=") for each in assignments)
                case "USER", [user]:
                    stage.user = user
                case "WORKDIR", [folder]:
                    stage.folder = Path(stage.inside(folder))
                case "ENTRYPOINT", _:
                    stage.entrypoint = json.loads(text)
                case "CMD", _:
                    stage.command = json.loads(text)
                case "EXPOSE", _:
                    pass
                case _:
                    raise SyntaxError(f"cannot follow {verb} {text}")
        if name in CHECKS:
            yield name, stage


def check_job(stage, *devices):
    """Any user can run it, and standard output holds our JSON and nothing else."""
    if "gpu" in devices:
        for path in (stage.root / "opt").rglob("*"):
            assert path.stat().st_mode & 0o005 == 0o005, f"`docker run --user` cannot use {path}"
        stage.variables["PYTHONPATH"] = str(CHECKOUT / "tests/emulator")
    assert "Usage" in stage.output(*stage.entrypoint, *stage.command)
    shutil.copy(SCRATCH / "edges.csv", stage.folder)
    for device in devices:
        job = "louvain", "edges.csv", "--device", device, "-o", device, "--json"
        assert json.loads(stage.output(*stage.entrypoint, *job))["device"] == device
        assert (stage.folder / device / "vertices.parquet").exists()


def check_lab(stage):
    """The server has the notebooks, and refuses a visitor without its token."""
    assert any(stage.folder.glob("*.ipynb"))
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = " ".join(stage.command).replace("0.0.0.0", "127.0.0.1").replace("8888", str(port))
    command = *stage.entrypoint, *options.split(), "--allow-root"
    with stage.start(*command, stderr=subprocess.PIPE) as server:
        try:
            token = next(filter(None, map(re.compile(r"token=(\w+)").search, server.stderr)))[1]
            assert status_of(port, "/api/contents") == 403
            assert status_of(port, f"/api/contents?token={token}") == 200
        finally:
            server.kill()


def status_of(port, path):
    for _ in range(100):  # Jupyter shows its link just before it listens
        with suppress(ConnectionRefusedError), closing(HTTPConnection("127.0.0.1", port)) as visit:
            visit.request("GET", path)
            return visit.getresponse().status
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on port {port}")


CHECKS = {
    "cpu": lambda stage: check_job(stage, "cpu"),
    "lab": check_lab,
    "job": lambda stage: check_job(stage, "cpu", "gpu"),
}

for name, stage in build():
    assert stage.user not in ("root", "0"), f"the image {name} runs as root"
    CHECKS[name](stage)
    print(f"installed (image {name}) and ran its entry command")
