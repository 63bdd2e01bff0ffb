"""Whether two requests ask for the same thing. Code can refuse a similar one, and a model must confirm it."""

import json
from collections.abc import Awaitable, Callable

from .wording import difference, narrows

SIMILARITY = 0.75
MOST_CHARACTERS = 500
INSTRUCTIONS = """Is request B a paraphrase of request A, so that one answer serves both? Answer only yes or no.

A: "Who painted this?" B: "Name the painter of this" yes
A: "price of gold in india" B: "price of gold in nepal" no
A: "怎么学好数学" B: "如何把数学学好" yes
A: "Clean a wool coat" B: "Clean a silk coat" no
A: "Outline the rules of chess" B: "Give an overview of how chess is played" yes
A: "Where is the station?" B: "Wo ist der Bahnhof?" no"""

Judge = Callable[[str], Awaitable[str]]
"""Sends `INSTRUCTIONS` and this text to a model, and returns its reply."""


def comparable(request: str) -> bool:
    """Whether a request can match other words. In a long one, a small change is too easily overlooked."""
    return bool(request.strip()) and len(request) <= MOST_CHARACTERS


def objection(stored: str, asked: str, similarity: float) -> str:
    """Why code alone refuses a candidate, or nothing."""
    found = difference(stored, asked) or ("condition" if narrows(stored, asked) else "")
    return found or ("similarity" if similarity < SIMILARITY else "")


async def confirmed(stored: str, asked: str, judge: Judge) -> bool:
    """Whether the model says yes, and nothing else."""
    first, second = (json.dumps(text, ensure_ascii=False) for text in (stored, asked))
    return (await judge(f"A: {first}\nB: {second}")).strip(" \n.*").lower() == "yes"
