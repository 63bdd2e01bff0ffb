"""Milvus as Lite and as a server, and an embedder that needs no model."""

import os
import socket
import subprocess
import sys
import time
import zlib
from pathlib import Path

import anyio
import pytest

from agency.errors import TransientError
from agency.memory import LocalEmbedder


class WordEmbedder:
    """Counts words into buckets, and remembers what it was given."""

    dimension = 64

    def __init__(self, name="words"):
        self.name = name
        self.seen = []

    async def embed(self, texts):
        self.seen += texts
        vectors = [[0.0] * self.dimension for _ in texts]
        for text, vector in zip(texts, vectors, strict=True):
            for word in text.lower().split():
                vector[zlib.crc32(f"{self.name}{word}".encode()) % self.dimension] += 1
        return vectors


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def milvus_server(tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("milvus")
    program = Path(sys.executable).with_name("milvus-lite")
    options = ["--host", "127.0.0.1", "--port", str(port), "--data-dir", folder, "--max-workers", "1"]
    with subprocess.Popen([program, "server", *options], stdout=subprocess.DEVNULL) as server:
        while True:
            assert server.poll() is None, "milvus-lite server ended"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
        server.kill()


@pytest.fixture(params=["lite", "server"])
def milvus_uri(request, tmp_path):
    return str(tmp_path / "milvus.db") if request.param == "lite" else request.getfixturevalue("milvus_server")


@pytest.fixture(scope="session")
def local_embedder():
    embedder = LocalEmbedder()
    try:
        anyio.run(embedder.embed, ["ready"])
    except TransientError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return embedder


@pytest.fixture(autouse=True)
def no_memory_settings(monkeypatch):
    for name in ("AGENCY_MILVUS", "AGENCY_MILVUS_TOKEN", "AGENCY_EMBEDDER", "AGENCY_RERANKER", "AGENCY_WEB_ALLOW"):
        monkeypatch.delenv(name, raising=False)
