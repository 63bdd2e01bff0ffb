"""Serve a GGUF file on loopback. `server.py` runs this file as a child process.

The first line of stdin holds the settings, so that the key shows in no process list. The address goes to stdout.
The end of stdin means that the parent is gone, however it died, and so this process ends too.
"""

import json
import os
import sys
import threading
from typing import Any

import xllamacpp  # type: ignore[import-untyped]


def serve(settings: dict[str, Any]) -> Any:
    """Load the model and listen. The server lives as long as the returned object."""
    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [settings["key"]]
    params.ui = False
    params.offline = True
    params.warmup = False
    params.verbosity = 1
    params.n_parallel = settings["slots"]
    params.n_ctx = settings["window"] * settings["slots"]
    # A cancelled call is noticed between batches.
    params.n_batch = params.n_ubatch = 128
    # Prompts that lose their slot wait here, so that roles which take turns each keep their prefix.
    params.cache_ram_mib = 1024
    if settings["threads"]:
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = settings["threads"]
    if settings["chat_template"]:
        params.chat_template = settings["chat_template"]
    return xllamacpp.Server(params)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    settings = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    watcher.start()
    server = serve(settings)
    print(server.listening_address, flush=True)
    watcher.join()
