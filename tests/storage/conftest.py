"""Emulators of the three clouds' stores, on the loopback address.

Every client gets its endpoint and dummy credentials outright, so that none looks elsewhere. A store
is a function from a path to its URL.
"""

import base64
import hmac
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import pyarrow as pa
import pytest
from pyarrow import fs


@pytest.fixture(scope="session", params=["s3", "gcs", "azure"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def s3():
    from moto.server import ThreadedMotoServer

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name in "CONFIG", "SHARED_CREDENTIALS":
            patch.setenv(f"AWS_{name}_FILE", os.devnull)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setattr(logging.getLogger("werkzeug"), "disabled", True)
        (running := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
        endpoint = f"http://127.0.0.1:{running.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        fs.S3FileSystem(endpoint_override=endpoint, allow_bucket_creation=True).create_dir("bucket")
        yield lambda path: f"s3://bucket/{path}"
        running.stop()


@pytest.fixture(scope="session")
def gcs():
    flags = "start", "--in-memory", "--default-bucket", "bucket", "--host", "127.0.0.1", "--port"
    with serving("gcp-storage-emulator", *flags) as address:
        options = {"endpoint_override": address, "scheme": "http"}
        query = urlencode(options | {"retry_limit_seconds": 10}, safe=":")
        yield lambda path: f"gs://anonymous@bucket/{path}?{query}"


@pytest.fixture(scope="session")
def azure():
    if int(pa.__version__.partition(".")[0]) < 21:
        pytest.skip("this pyarrow takes no shared access signature")
    key = base64.b64encode(b"dummy").decode()
    flags = "--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent"
    command = (
        "azurite-blob",
        *flags,
        "--blobKeepAliveTimeout",
        "1",
        "--blobHost",
        "127.0.0.1",
        "--blobPort",
    )
    with serving(*command, AZURITE_ACCOUNTS=f"dummy:{key}") as address:
        options = {"blob_storage_authority": address, "blob_storage_scheme": "http"}
        options |= {"dfs_storage_authority": address, "dfs_storage_scheme": "http"}
        fs.AzureFileSystem("dummy", account_key=key, **options).create_dir("bucket")
        grant = {"sp": "rwdlac", "ss": "b", "srt": "sco", "st": "", "se": "2999-01-01T00:00:00Z"}
        grant |= {"sip": "", "spr": "https,http", "sv": "2019-12-12"}
        digest = hmac.digest(b"dummy", "\n".join(["dummy", *grant.values(), ""]).encode(), "sha256")
        query = urlencode({k: v for k, v in grant.items() if v} | {"sig": base64.b64encode(digest)})

        def url(path):
            return f"abfs://dummy@{address}/bucket/{path}?enable_tls=false&{query}"

        # Without the signature, Azure's client would search the machine for credentials.
        assert fs.FileSystem.from_uri(url("a"))[0].__reduce__()[1][0]["sas_token"]
        yield url


@contextmanager
def serving(program, *arguments, **variables):
    """Run a server whose last argument is its port, and yield its address."""
    if not (
        path := shutil.which(program, path=Path(sys.executable).parent) or shutil.which(program)
    ):
        pytest.skip(f"{program} is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    with subprocess.Popen(
        [path, *arguments, str(port)],
        env={"PATH": os.environ["PATH"], **variables},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as server:
        try:
            while not is_listening(host, port):
                assert server.poll() is None, f"{program} did not start"
                time.sleep(0.1)
            yield f"{host}:{port}"
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)


def is_listening(host, port):
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0
