"""Run Agency and the fastest peer in turn on each workload, and print the ratios. `make bench` runs this.

Each run checks its own result (see harness.py). A figure is the median over the rounds.
"""

import argparse
import statistics
import sys
from contextlib import ExitStack
from typing import NamedTuple

import psycopg
from running import add_options, run_script, save
from servers import PostgresServer, program


class Case(NamedTuple):
    workload: str
    store: str
    peer: str
    variants: tuple[str, ...]
    size: int | None = None


CASES = [
    Case("many", "sqlite", "langgraph", ("sync",)),
    Case("many", "postgres", "langgraph", ("sync", "pool")),
    Case("many", "memory", "autogen", ()),
    Case("chain", "sqlite", "langgraph", ("sync",)),
    Case("chain", "postgres", "langgraph", ("sync",)),
    Case("chain", "memory", "pydantic_graph", ()),
    Case("fanout", "sqlite", "langgraph", ("sync",)),
    Case("fanout", "postgres", "langgraph", ("sync",)),
    Case("long", "sqlite", "langgraph", ("sync", "delta"), 2000),
    Case("skew", "sqlite", "langgraph", ("sync", "subgraph")),
    Case("import", "memory", "langgraph", ()),
]


def measure(python: str, side: str, case: Case, dsn: str | None) -> dict:
    slow = side == "langgraph" and case.workload in ("many", "long")
    arguments = [case.workload, "--store", case.store, "--repeat", 1 if slow else 3]
    arguments += [f"--variant={variant}" for variant in case.variants if side != "agency"]
    arguments += ["--n", case.size] if case.size else []
    arguments += ["--dsn", dsn] if case.store == "postgres" else []
    return run_script(python, f"{side}_peer.py", *arguments)


def compare(case: Case, args: argparse.Namespace) -> dict:
    """One row of the table. The sides take turns, so that both meet the same noise."""
    rounds = [
        (measure(args.peers, case.peer, case, args.dsn), measure(sys.executable, "agency", case, args.dsn))
        for _ in range(args.rounds)
    ]
    theirs, ours = ([run["wall_s"] for run in side] for side in zip(*rounds, strict=True))
    peer, agency = rounds[0]
    return {
        "workload": case.workload,
        "store": case.store,
        "peer": peer["peer"],
        "version": peer["version"],
        "peer_seconds": theirs,
        "agency_seconds": ours,
        "ratios": [round(one / other, 3) for one, other in zip(theirs, ours, strict=True)],
        "peer_bytes": peer.get("disk_bytes"),
        "agency_bytes": agency.get("disk_bytes"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--dsn", help="a PostgreSQL server for scratch databases; by default one is started")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workload", action="append", choices=sorted({case.workload for case in CASES}))
    parser.add_argument("--store", action="append", choices=sorted({case.store for case in CASES}))
    args, rows, versions = parser.parse_args(), [], {}
    cases = [it for it in CASES if it.workload in (args.workload or [it.workload])]
    cases = [it for it in cases if it.store in (args.store or [it.store])]
    with ExitStack() as stack:
        if any(case.store == "postgres" for case in cases):
            if args.dsn or program("initdb"):
                args.dsn = args.dsn or stack.enter_context(PostgresServer()).url
                with psycopg.connect(args.dsn) as connection:
                    versions["PostgreSQL"] = connection.info.parameter_status("server_version").split()[0]
            else:
                print("PostgreSQL is left out. Install it, or give --dsn.", file=sys.stderr)
        for case in (case for case in cases if args.dsn or case.store != "postgres"):
            rows.append(row := compare(case, args))
            theirs, ours, ratio = (statistics.median(row[it]) for it in ("peer_seconds", "agency_seconds", "ratios"))
            times = f"{row['peer']:>14} {theirs:7.3f} s   Agency {ours:6.3f} s"
            print(f"{case.workload:<7} {case.store:<8} {times} {ratio:6.1f}×", flush=True)
    save(args, rows, **versions)


if __name__ == "__main__":
    main()
