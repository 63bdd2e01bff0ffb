"""Recall and speed of `agency search`.

usage: python benchmarks/search.py {recall,speed} [--data FOLDER]

FOLDER holds `briefs/{en,zh}` (XQuAD articles and questions) and `peps` (20 Python Enhancement Proposals).
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio

from agency.memory import LocalEmbedder
from agency.sources import Sources

QUERIES = [
    "How does Python plan to remove the GIL, and what will it cost?",
    "What is an immortal object?",
    "How are exception groups handled with except*?",
    "When are annotations evaluated?",
    "How do subinterpreters share data?",
    "What does a build backend have to provide?",
    "Why are context variables better than thread locals?",
    "How is an asynchronous generator finalized?",
]
FOREIGN = ["去掉全局解释器锁会带来多少性能开销？", "Как подинтерпретаторы обмениваются данными?"]


def squash(text):
    return "".join(text.split())


def facts(data, language):
    for line in (data / "briefs" / language / "briefs.jsonl").read_text(encoding="utf-8").splitlines():
        brief = json.loads(line)
        for fact in brief["facts"]:
            yield brief["source"], fact["question"], fact["answer"]


def paragraphs(data, language, source):
    text = (data / "briefs" / language / "sources" / source).read_text(encoding="utf-8")
    return [squash(paragraph) for paragraph in text.split("\n\n")[1:]]


def found(data, asked, written, source, answer, passages):
    """Whether a passage of the right article has the answer.

    An answer is known only in the question's language. The articles are translated paragraph by paragraph, so in the
    other language the passages must hold most of a paragraph whose translation has it.
    """
    texts = [squash(passage.text) for passage in passages if passage.source == source]
    if asked == written:
        return any(squash(answer) in text for text in texts)
    for original, translated in zip(paragraphs(data, asked, source), paragraphs(data, written, source), strict=True):
        pieces = [translated[at : at + 20] for at in range(0, len(translated), 20)]
        held = sum(any(piece in text for text in texts) for piece in pieces)
        if squash(answer) in original and held > len(pieces) / 2:
            return True
    return False


async def recall(data, scratch):
    embedder = LocalEmbedder()
    for asked, written, others in [
        ("en", "en", []),
        ("zh", "zh", []),
        ("zh", "en", []),
        ("en", "zh", []),
        ("en", "en", [data / "peps"]),
        ("zh", "en", [data / "peps"]),
    ]:
        folders = [data / "briefs" / written / "sources", *others]
        async with Sources(folders, milvus=scratch / "milvus.db", embedder=embedder) as sources:
            results = [(source, answer, await sources.search(ask)) for source, ask, answer in facts(data, asked)]
        first, five = (
            sum(found(data, asked, written, source, answer, passages[:top]) for source, answer, passages in results)
            for top in (1, 5)
        )
        mixed = " and the PEPs" if others else ""
        print(
            f"{asked} questions, {written} articles{mixed}: top 1 {first}, top 5 {five}, of {len(results)}", flush=True
        )


async def speed(data, scratch):
    def command(query, folder):
        started = time.perf_counter()
        program = [Path(sys.executable).with_name("agency"), "search", query, "--sources", folder]
        subprocess.run(program, cwd=scratch, check=True, capture_output=True)
        return time.perf_counter() - started

    larger = scratch / "larger"
    larger.mkdir()
    for copy in range(10):
        for file in (data / "peps").iterdir():
            text = file.read_text(encoding="utf-8").replace("Python", f"Python{copy}")
            (larger / f"{copy}-{file.name}").write_text(text, encoding="utf-8")

    for name, folder in [("PEPs", data / "peps"), ("PEPs x 10", larger)]:
        first, second, foreign = (command(query, folder) for query in [*QUERIES[:2], FOREIGN[0]])
        print(f"{name}: first command {first:.1f} s, next {second:.1f} s, in another language {foreign:.1f} s")
        async with Sources(folder, milvus=scratch / ".agency" / "milvus.db") as sources:
            seconds = []
            for query in [*QUERIES, FOREIGN[1]]:
                started = time.perf_counter()
                await sources.search(query)
                seconds.append(time.perf_counter() - started)
            running = seconds[1:-1]
            print(
                f"{name}, {(await sources.index()).passages} passages: running process median "
                f"{statistics.median(running):.2f} s, worst {max(running):.2f} s, another language {seconds[-1]:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["recall", "speed"])
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        anyio.run({"recall": recall, "speed": speed}[args.what], args.data.resolve(), Path(folder))
