"""Spans, metrics and log events. The host's providers and logging are used as they are, and never configured.

A host that has not imported OpenTelemetry or structlog cannot have set them up, so neither is imported before that.
"""

from .events import log, logs
from .metrics import Metrics
from .spans import Span, Tracing, span_in_hop

__all__ = ["Metrics", "Span", "Tracing", "log", "logs", "span_in_hop"]
