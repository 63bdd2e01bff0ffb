"""Memories for tests, each with collections of its own so that one server can hold them all."""

import os

import pytest

from agency.memory import Memory
from tests.memory.servers import WordEmbedder


class Words(WordEmbedder):
    """With enough buckets that unrelated texts are far apart. While `broken` it raises."""

    dimension = 512
    broken = False

    async def embed(self, texts):
        if self.broken:
            raise OSError("the embedder is down")
        return await super().embed(texts)


@pytest.fixture
def new_memory(milvus_uri):
    name = f"m{os.urandom(6).hex()}"
    return lambda **settings: Memory(milvus_uri, **{"embedder": Words(), "name": name, "timeout": 60} | settings)


@pytest.fixture
async def memory(new_memory):
    async with new_memory() as memory:
        yield memory


@pytest.fixture
def lite_memory(tmp_path):
    return Memory(tmp_path / "milvus.db", embedder=Words(), timeout=60)
