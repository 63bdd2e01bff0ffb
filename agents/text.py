"""Values as the text that a model or a person reads."""

from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json


def as_text(value: Any) -> str:
    """A value as a model or a person should read it: text, its own `__str__` if it is a model with one, or JSON."""
    readable = isinstance(value, str) or (isinstance(value, BaseModel) and type(value).__str__ is not BaseModel.__str__)
    return str(value) if readable else to_json(value).decode()


def shorten(text: str, most: int) -> str:
    """The text, or its start and an ellipsis, in at most `most` characters."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def labelled(parts: dict[str, str | list[str]]) -> str:
    """A prompt from headed texts and lists. Empty ones are left out."""
    return "\n".join(
        f"{label}: {part}" if isinstance(part, str) else "\n- ".join([f"{label}:", *part])
        for label, part in parts.items()
        if part
    )
