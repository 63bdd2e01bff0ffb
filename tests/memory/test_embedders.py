import json
import math

import pytest

from agency.errors import PermanentError, TransientError, WiringError
from agency.memory.embedders import OpenAIEmbedder, open_embedder, unit_vectors


def backwards(request):
    items = [{"index": at, "embedding": [len(text), 0, 1]} for at, text in enumerate(json.loads(request)["input"])]
    return json.dumps({"data": items[::-1]})


async def test_the_local_model_puts_a_translation_nearer_than_another_topic(local_embedder):
    texts = ["The cat sleeps on the sofa.", "猫在沙发上睡觉。", "Interest rates rose in March."]
    english, chinese, other = await unit_vectors(local_embedder, texts)
    assert math.dist(english, chinese) < 0.5 < 1.2 < math.dist(english, other)


async def test_the_local_model_reads_a_long_text_to_its_end_and_takes_an_empty_one(local_embedder):
    start = "Rain fell all day. " * 40
    cats, rates, empty = await unit_vectors(local_embedder, [start + "Cats sleep.", start + "Rates rose.", ""])
    assert cats != rates
    assert math.hypot(*empty) == pytest.approx(1)


async def test_an_endpoint_is_asked_in_batches_and_its_order_is_restored(site, monkeypatch):
    site.page("/v1/embeddings", backwards)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{site.url}/v1/")
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    embedder = await open_embedder("openai:small")
    assert embedder.dimension == 3
    assert [vector[0] for vector in await embedder.embed(["x" * size for size in range(70)])] == list(range(70))
    assert [request.headers["authorization"] for request in site.requests] == ["Bearer key"] * 4


async def test_the_usual_key_is_not_sent_to_another_endpoint(site, monkeypatch):
    site.page("/embeddings", backwards)
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    await OpenAIEmbedder("small", 3, base_url=site.url).embed(["x"])
    assert "authorization" not in site.requests[0].headers


async def test_an_endpoints_failures_are_sorted_by_whether_they_may_pass(site):
    embedder = OpenAIEmbedder("small", 3, base_url=site.url)
    site.page("/embeddings", status=429, retry_after="7")
    with pytest.raises(TransientError) as caught:
        await embedder.embed(["x"])
    assert caught.value.retry_after == 7
    site.page("/embeddings", "bad key", status=401)
    with pytest.raises(PermanentError, match=r"401.*bad key"):
        await embedder.embed(["x"])


@pytest.mark.parametrize("vectors", [[[math.nan, 0]], [[1, 2, 3]], []])
async def test_wrong_vectors_are_refused(vectors):
    class Own:
        name, dimension = "own", 2

        async def embed(self, texts):
            return vectors

    with pytest.raises(PermanentError, match="embedder own"):
        await unit_vectors(await open_embedder(Own()), ["x"])


async def test_an_unknown_embedder_lists_the_choices():
    with pytest.raises(WiringError, match="openai:NAME"):
        await open_embedder("bert")
