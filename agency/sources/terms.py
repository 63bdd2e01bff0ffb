"""The terms that keyword search matches, for any script and without knowing the language."""

import unicodedata

import regex  # type: ignore[import-untyped]
import Stemmer  # type: ignore[import-not-found]

_RUNS = regex.compile(
    r"(?P<pairs>[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}]+)"
    r"|(?P<triples>[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)"
    r"|[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]{1,60}",
    regex.V1,
)
# Marks that writers add or leave out at will: accents, Hebrew and Arabic vowels, soft hyphens.
_OPTIONAL = regex.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u064b-\u065f\u0640\u00ad]")
_STEMMERS = {"LATIN": "english", "CYRILLIC": "russian", "ARABIC": "arabic", "GREEK": "greek", "DEVANAGARI": "hindi"}
_ARTICLE = regex.compile("^(?:[وبكف]?ال|لل)(?=...)")  # The Arabic stemmer treats a word differently after it.
_PREFIX = 5
# Capitals past a sentence's first letter mark a name, as in "Doctor Who" or "WHO".
_ASKING = "what|which|who|whom|whose|when|where|why|how|do|does|did|is|are|was|were|will|would|can|could|should|it"
_FILLER = regex.compile(
    rf"\b(?:{_ASKING})\b|(?<=^|[.?!:)] )(?:{_ASKING.title()})\b|为什么|什么|多少|如何|怎么|怎样|哪[个些里]?|谁|吗"
)


def subject(query: str) -> str:
    """The query without the words that make it a question. Documents seldom use them, so they would count as rare."""
    rest = _FILLER.sub(" ", query)
    return rest if _RUNS.search(rest) else query


def terms(text: str) -> list[str]:
    """Stems and word beginnings where words are spaced, and overlapping groups of characters where they are not.

    Each script gets the stemmer of its largest language. The beginnings do that job for the others.
    """
    stemmers = {script: Stemmer.Stemmer(language, 0) for script, language in _STEMMERS.items()}  # Not thread-safe.
    folded = unicodedata.normalize("NFC", _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()))
    found: list[str] = []
    for match in _RUNS.finditer(folded):
        run = _ARTICLE.sub("", match[0])
        if match.lastgroup == "pairs":
            found += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
        elif match.lastgroup == "triples":
            found += [run[at : at + 3] for at in range(max(1, len(run) - 2))]
        else:
            stemmer = stemmers.get(unicodedata.name(run[0], "").partition(" ")[0])
            found.append((stemmer and stemmer.stemWord(run)) or run)
            if len(run) >= _PREFIX and run.isalpha():
                found.append(run[:_PREFIX] + "*")
    return found
