"""What compare.py and wide.py share: running one side in a process of its own, and saving the results."""

import argparse
import json
import os
import platform
import re
import sqlite3
import subprocess
from datetime import date
from pathlib import Path

HERE = Path(__file__).parent


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--peers", required=True, help="the Python that has requirements.txt installed")
    parser.add_argument("--out", type=Path, help="save the results as JSON, for publish.py")


def run_script(python: str, script: str, *arguments: object, **variables: str) -> dict:
    """The JSON that a script prints. It may cache bytecode, so that no side is timed while it compiles."""
    environment = os.environ | variables | {"PYTHONDONTWRITEBYTECODE": ""}
    return json.loads(subprocess.check_output([python, HERE / script, *map(str, arguments)], env=environment))


def save(args: argparse.Namespace, rows: list[dict], **versions: str) -> None:
    """Write the rows to --out, if it was given, with what they were measured on."""
    if args.out:
        cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        results = {
            "date": date.today().isoformat(),
            "hardware": f"{len(os.sched_getaffinity(0))} cores of {cpu[1] if cpu else platform.machine()}",
            "versions": {"Python": platform.python_version(), "SQLite": sqlite3.sqlite_version, **versions},
            "rows": rows,
        }
        args.out.parent.mkdir(exist_ok=True)
        args.out.write_text(json.dumps(results, indent=1) + "\n")
