"""Wrong and missed hits of the result cache, through a real agency, embedder and model.

usage: python benchmarks/cache.py {development,evaluation} [--model local]

Each pair in benchmarks/requests has a namespace of its own. The first request is run, and then the second.
The pairs are model-labelled: "same" is a paraphrase, and any other kind is a near miss.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter
from pathlib import Path

import anyio

from agency import Agency, Agent
from agency.memory import Memory
from agency.memory.equivalence import objection


class Echo(Agent):
    cache = 3600

    async def handle(self, message, ctx) -> str:
        return message.payload


async def main(args, scratch):
    with Path(__file__).with_name("requests").joinpath(f"{args.set}.tsv").open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    counts, seconds = Counter(), []
    memory = Memory(f"{scratch}/milvus.db", timeout=60)
    async with Agency([Echo], store="memory://", model=args.model, memory=memory) as agency:
        for number, pair in enumerate(pairs):
            await agency.run(Echo, pair["stored"], namespace=str(number))
            began = time.monotonic()
            result = await agency.run(Echo, pair["asked"], namespace=str(number))
            assert result.status == "succeeded" and not result.warnings, result
            outcome = "hit" if result.cached else "refused by the model"
            if result.usage.model_calls:
                seconds.append(time.monotonic() - began)
            else:
                outcome = "refused by code" if objection(pair["stored"], pair["asked"], 1) else "not similar"
            counts["paraphrase" if pair["kind"] == "same" else "near miss", outcome] += 1
            print(outcome, *pair.values(), sep="\t", flush=True)
    for (label, outcome), count in sorted(counts.items()):
        print(f"{label}, {outcome}: {count}")
    print(f"Median time of a confirmation: {sorted(seconds)[len(seconds) // 2]:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["development", "evaluation"])
    parser.add_argument("--model", default="local")
    with tempfile.TemporaryDirectory() as folder:
        anyio.run(main, parser.parse_args(), folder)
