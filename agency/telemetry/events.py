"""Log events."""

import logging
import sys
from typing import Any

from .spans import current_trace_id

_standard = logging.getLogger("agency")


def logs(level: int) -> bool:
    """Whether an event at this level could be seen."""
    return _standard.isEnabledFor(level) or _host_uses_structlog()


def log(level: int, event: str, **fields: Any) -> None:
    """Log through structlog as the host configured it, or else to the standard logger "agency"."""
    if not logs(level):
        return
    import structlog

    if _host_uses_structlog():
        logger = structlog.get_logger("agency")
    else:
        renderer = structlog.processors.LogfmtRenderer(key_order=["event"])
        logger = structlog.wrap_logger(_standard, [renderer], structlog.BoundLogger)
    if trace_id := current_trace_id():
        fields["trace_id"] = trace_id
    for name, value in fields.items():
        # Errors and task ids can hold users' text, and logs end up on terminals.
        if isinstance(value, str) and not value.isprintable():
            fields[name] = repr(value)[1:-1]
    try:
        getattr(logger, logging.getLevelName(level).lower())(event, **fields)
    except Exception:
        _standard.exception("A log handler failed.")


def _host_uses_structlog() -> bool:
    return bool((is_configured := getattr(sys.modules.get("structlog"), "is_configured", None)) and is_configured())
