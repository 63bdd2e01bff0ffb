import pytest

from agency import WiringError
from agency.sources import Sources
from agency.sources.rerankers import LocalReranker, resolve_reranker
from tests.agents.report.kit import BRIDGE, Words, write_folder


def test_the_hub_is_contacted_for_a_reranker_only_beside_the_default_embedder(monkeypatch):
    for name in ("AGENCY_EMBEDDER", "AGENCY_RERANKER"):
        monkeypatch.delenv(name, raising=False)
    assert isinstance(resolve_reranker(None, None), LocalReranker)
    assert [resolve_reranker(None, it) for it in (Words(), "local:folder", "openai:name")] == [None] * 3
    monkeypatch.setenv("AGENCY_RERANKER", "off")
    assert resolve_reranker(None, None) is None
    with pytest.raises(WiringError, match="not a reranker"):
        resolve_reranker("best", None)


async def test_a_reranker_overrules_the_keywords(tmp_path):
    class Birder:
        async def rerank(self, query, texts):
            return [float("Gulls" in text) for text in texts]

    async def best(reranker):
        settings = {"milvus": tmp_path / "index.db", "embedder": Words(), "reranker": reranker}
        async with Sources(tmp_path / "docs", **settings) as sources:
            return (await sources.sentences("Orsk bridge opened", await sources.search("Orsk bridge opened")))[0].text

    write_folder(tmp_path / "docs")
    assert (await best("off"), await best(Birder())) == (BRIDGE, "Gulls nest under its arches.")


async def test_the_local_model_prefers_the_answer_in_any_language_to_a_passing_mention(local_embedder):
    texts = ["The bridge opened in 1931.", "大桥于1931年通车。", "Nobody asked when the bridge club would open."]
    english, chinese, mention = await LocalReranker().rerank("When did the bridge open?", texts)
    assert min(english, chinese) > mention
