"""Importing pymilvus without its side effects: it loads `.env`, chokes on some MILVUS_URI, and logs to stderr."""

import logging
import os
import sys
import threading
from typing import Any

from agency.errors import needs_extra

_IMPORTING = threading.Lock()


def import_pymilvus() -> Any:
    """The module. The host's environment and loggers are left as they were."""
    with _IMPORTING, needs_extra("milvus", "Milvus"):
        if "pymilvus" not in sys.modules:
            masks = {"PYTHON_DOTENV_DISABLED": "1", "MILVUS_URI": ""}
            saved = {name: os.environ[name] for name in masks if name in os.environ}
            loggers = [logging.getLogger(f"pymilvus{part}") for part in ("", ".milvus_client", ".bulk_writer")]
            states = [(logger, logger.level, logger.propagate, [*logger.handlers]) for logger in loggers]
            os.environ.update(masks)
            try:
                import pymilvus  # type: ignore[import-untyped]
            finally:
                for name in masks:
                    del os.environ[name]
                os.environ.update(saved)
                for logger, level, propagate, handlers in states:
                    logger.setLevel(level)
                    logger.propagate, logger.handlers = propagate, handlers
            # As a library should: its records reach the host's handlers, and are not printed when there are none.
            loggers[0].addHandler(logging.NullHandler())
        import pymilvus

        return pymilvus
