"""A section's text as a list of claims: each is some words, then the marks of its citations, as in "It rose. [1]"."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agency.protocols import Citation

_MARK = re.compile(r"\[(\d{1,6})\]")
_MARKS = re.compile(r"((?:\[\d{1,6}\] ?)+)([.。]?)")
_FOOTNOTE = re.compile(r" ?\[(?:#?[\w-]*\]_|\^\d+\])(?!\w)")
_ROLE = re.compile(r":(\w+):`~?([^`<]+?)(?: <[^`]*>)?`")
_LINK = re.compile(r"(?<!`)`([^`<\s][^`<]*?)(?: <[^`]*>)?`__?(?!\w)")


class Claim(NamedTuple):
    """Words, and the numbers of the citations that are to support them."""

    text: str
    numbers: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.text} {''.join(f'[{number}]' for number in self.numbers)}".strip()


def split_claims(text: str) -> list[Claim]:
    """All the text's claims. Words after the last mark are a claim with no citation."""
    *cited, rest = _MARKS.split(text)
    claims = [
        Claim(words.strip() + stop, tuple(map(int, _MARK.findall(marks))))
        for words, marks, stop in zip(cited[::3], cited[1::3], cited[2::3], strict=True)
    ]
    return [claim for claim in [*claims, Claim(rest.strip(), ())] if claim.text]


def join_claims(claims: Iterable[Claim]) -> str:
    """A section's text."""
    return " ".join(map(str, dict.fromkeys(claims)))


def new_claim(text: str, cited: Iterable[Citation]) -> Claim:
    """A claim whose words hold no mark. One that the source has, as in `items[0]`, is kept with a space inside."""
    cited = list(cited)
    text = " ".join(text.split())
    while found := _MARK.search(text):
        own = any(text[max(0, found.start() - 2) : found.end()] in citation.quote for citation in cited)
        text = text[: found.start()] + f"[{found[1]} ]" if own else text[: found.start()].rstrip()
        text += found.string[found.end() :]
    return Claim(text.strip(), tuple(sorted({citation.number for citation in cited})))


def quotation(citation: Citation) -> Claim:
    """The source's own words as a claim, without the marks of its own footnotes and links."""
    words = _ROLE.sub(lambda it: f"{it[1].upper()} {it[2]}" if it[2].isdecimal() else it[2], citation.quote)
    words = _LINK.sub(r"\1", _FOOTNOTE.sub("", words)).removeprefix("* ")
    return new_claim(f"“{words}”", [citation])
