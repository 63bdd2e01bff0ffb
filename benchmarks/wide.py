"""Time many kinds of work at their usual size and at ten times that, some beside LangGraph. `make bench` runs this.

Each figure comes from a new process, which checks its results (see wide_harness.py).
"""

import argparse
import sys
from typing import NamedTuple

from running import add_options, run_script, save

from tests.mock_llm import MockLLM, Say


class Case(NamedTuple):
    name: str
    sizes: tuple[int, ...]
    peer: bool = False
    """Whether LangGraph runs it too, at the first size."""


CASES = [
    Case("asks", (100, 1000), peer=True),
    Case("plan", (100, 1000)),
    Case("fanout", (5000, 50_000), peer=True),
    Case("payload", (1, 10), peer=True),
    Case("stateful", (200, 2000), peer=True),
    Case("tool", (50, 500), peer=True),
    Case("tool_many", (200, 2000), peer=True),
    Case("tool_http", (20, 200), peer=True),
    Case("many", (500, 5000)),
    Case("traced", (500, 5000)),
    Case("observed", (500, 5000)),
    Case("streamed", (500,)),
    Case("http", (1, 10)),
    Case("full_store", (100_000, 1_000_000)),
    Case("usage", (1,)),
]


def adder(body: dict) -> Say:
    last = body["messages"][-1]
    if last["role"] == "tool":
        return Say(last["content"])
    a, b = map(int, last["content"].split()[-2:])
    return Say(calls=[("add", {"a": a, "b": b})])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--case", action="append", choices=[case.name for case in CASES])
    parser.add_argument("--usual", action="store_true", help="leave out the larger size")
    args, rows = parser.parse_args(), []
    with MockLLM(adder) as llm:
        variables = {"OPENAI_BASE_URL": llm.url, "OPENAI_API_KEY": "unused"}
        for case in (case for case in CASES if case.name in (args.case or [case.name])):
            runs = [("langgraph", args.peers, case.sizes[0])] * case.peer
            runs += [("agency", sys.executable, size) for size in case.sizes[: 1 if args.usual else None]]
            for side, python, size in runs:
                for figure, seconds in run_script(python, f"wide_{side}.py", case.name, size, **variables).items():
                    rows.append({"figure": figure, "side": side, "size": size, "seconds": round(seconds, 5)})
                    print(f"{figure:<10} {side:<10} {size:>9,} {seconds * 1000:>10,.1f} ms", flush=True)
    save(args, rows)


if __name__ == "__main__":
    main()
