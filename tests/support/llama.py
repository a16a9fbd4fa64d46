"""A real llama.cpp server and a tiny model. Both are installed on first need, and kept."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

from support import DEV_CACHE, ROOT

CACHE = DEV_CACHE / "models"
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HUB_ENV = {"HF_HOME": str(CACHE / "hub"), **os.environ}


def conda_prefix(name, *packages):
    prefix = CACHE / name
    if not (prefix / "bin").exists():
        assert shutil.which("micromamba"), f"put micromamba on the PATH, to install {name}"
        create = ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, *packages], check=True)
    return prefix


def server_program():
    return shutil.which("llama-server") or (
        conda_prefix("llama", "llama.cpp=*=cpu*") / "bin" / "llama-server"
    )


def convert(*arguments):
    python = CACHE / "venv" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "gguf", "huggingface_hub"], check=True)
    script = ROOT / "tests" / "e2e" / "models" / "convert.py"
    subprocess.run([python, script, MODEL, *arguments], check=True, env=HUB_ENV)


def weights():
    path = CACHE / f"{MODEL.split('/')[1]}.gguf"
    if not path.exists():
        convert(path.with_suffix(".partial"))
        path.with_suffix(".partial").rename(path)
    return path


def is_ready(port):
    connection = HTTPConnection("127.0.0.1", port)
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        connection.request("GET", "/health")
        return connection.getresponse().status == 200


@contextlib.contextmanager
def serve(*options):
    """Yields the server's URL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    usual = f"--host 127.0.0.1 --port {port} --parallel 1 --threads 1 --temp 0".split()
    with subprocess.Popen([server_program(), *usual, *options]) as server:
        try:
            while not is_ready(port):
                assert server.poll() is None, "llama-server has ended"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()
