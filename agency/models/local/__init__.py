"""The embedded model: fetched once, converted to GGUF, and served by llama.cpp on loopback."""

from agency.models.local.model import LocalModel

__all__ = ["LocalModel"]
