"""Differences in wording that change a meaning, and that vectors barely see.

Each check can only keep two texts apart. The word lists cover English and Chinese, and the commonest words of Spanish,
French, German and Russian; the checks of digits, signs, names, scripts and order need no list.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0eff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:[.,:]\d+)*|[^\W\d_{_UNSPACED}]+")
_SIGN = re.compile(r"[-−](?=\d)|!=|[^\w\s.,;:!?¿¡'’\"“”«»()\-—、。「」]")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^“”]*”|«[^«»]*»|「[^「」]*」|`[^`]*`|(?<!\w)'[^']*'(?!\w)")
_STEM = 5


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _classes(text: str) -> dict[str, str]:
    """Each word of a comma-separated group, with the first of that group."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


_FILLER = _set(
    "a an the of in on at for to from into by with and about is are was were be been do does did have has had i me my "
    "we us our you your it its this that these those there s t can could would should will please what which how "
    "el la los las un una de del en es y que qué le les l d des du une et est der die das ein eine ist und "
    "的 了 是 在 请 吗 呢 有 和 把 将 一 下 个 の を に は"
)
_ASKING = {word[:_STEM] for word in _set("explain describe tell give show list write way need want help")}
_NEGATIONS = _set(
    "not no never none nor neither without except excluding cannot non 不 没 无 未 非 别 勿 禁 "
    "sin nunca ningún ninguna pas sans jamais aucun nicht kein keine keinen ohne nie não sem senza не нет без ни"
)
_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis", "de", "anti", "не")
_NUMBERS = _classes(
    "0 zero 零 〇, 2 two dos deux zwei два 二 两, 3 three tres trois drei три 三, "
    "4 four cuatro quatre vier четыре 四, 5 five cinco cinq fünf пять 五, 6 six seis sechs 六, "
    "7 seven siete sept sieben 七, 8 eight ocho huit acht 八, 9 nine nueve neuf neun 九, 10 ten diez dix zehn 十, "
    "11 eleven, 12 twelve dozen, 15 fifteen, 20 twenty, 30 thirty, 40 forty, 50 fifty, 100 hundred 百, "
    "1000 thousand 千, 万, 亿, million, billion, half 半, first, second, third, fourth, fifth"
)
_TIMES = _classes(
    "today hoy aujourd heute 今, tomorrow mañana demain morgen 明, yesterday ayer hier gestern 昨, last previous, "
    "next, hourly hour hours, daily day days, weekly week weeks, monthly month months, yearly annual year years, "
    "january, february, march, april, june, july, august, september, october, november, december, "
    "monday, tuesday, wednesday, thursday, friday, saturday, sunday"
)
_QUESTIONS = _classes("who quién wer 谁, when cuándo quand wann, where dónde où wo, why pourquoi warum")
_OPPOSITES = [
    tuple(map(_set, pair.split("/")))
    for pair in re.split(
        ", ",
        "more most max maximum highest largest biggest above over/less least fewer min minimum lowest smallest below "
        "under, increase raise rise gain/decrease lower reduce fall lose, before/after, ascending/descending, "
        "best/worst, buy/sell, import imports/export exports, enable on start open/disable off stop close, "
        "add install create/remove delete, pass passed accept accepted allow/fail failed reject rejected deny, "
        "north northern/south southern, east eastern/west western, left/right, upload/download, and/or, "
        "增 升 涨 高 多 大/减 降 跌 低 少 小, 前/后, 买/卖, 进 入/出, 开/关, 南/北, 东/西, 优 利 好/缺 弊 坏",
    )
]
_TOWARDS = _classes("from desde von из 从 由, to into hacia vers nach zu 到 成 至")


def _normal(text: str) -> str:
    return re.sub(r"n['’]t\b", " not", unicodedata.normalize("NFKC", text))


def _words(text: str) -> list[str]:
    return _WORD.findall(_normal(text).casefold())


def content(text: str) -> list[str]:
    """The starts of the words that carry a text's meaning, in order. In Chinese, each character is a word."""
    return [word if word[0].isdigit() else word[:_STEM] for word in _words(text) if word not in _FILLER]


def difference(one: str, other: str) -> str:
    """What surely or probably sets two requests apart, such as "number", or "" if these checks find nothing."""
    for name, find in _MUST_MATCH.items():
        if find(one) != find(other):
            return name
    for name, differs in _MUST_NOT_HOLD.items():
        if differs(one, other) or differs(other, one):
            return name
    return ""


def agree(one: str, other: str) -> bool:
    """Whether one statement says only what the other says too. Saying nothing agrees with anything."""
    words, others = set(content(one)), set(content(other))
    return not (one and other) or ((words <= others or others <= words) and not difference(one, other))


def narrows(one: str, other: str) -> bool:
    """Whether one request is the other with words added, which is how a condition is added."""
    words, others = set(content(one)), set(content(other))
    return (words < others or others < words) and not words ^ others <= _ASKING


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in set(_normal(text)) if letter.isalpha()}


def _numbers(text: str) -> list[str]:
    text = re.sub("(?<=[第〇零二三四五六七八九十])一|一(?=[月号年天周十百千万])", " 1 ", text)  # Else 一 is mostly "a".
    return [_NUMBERS.get(word, word) for word in _words(text) if word in _NUMBERS or word[0].isdigit()]


def _among(classes: dict[str, str]) -> Callable[[str], object]:
    return lambda text: [classes[word] for word in _words(text) if word in classes]


def _other_name(one: str, other: str) -> bool:
    """A word in capitals, past the first, that the other text lacks."""
    names = [word.casefold() for word in _WORD.findall(_normal(one))[1:] if not word.islower() and word.lower() != word]
    return bool(set(names) - _FILLER - set(_words(other)))


def _other_character(one: str, other: str) -> bool:
    """Chinese has no capitals. A lone character exchanged beside the same neighbour is mostly another name."""

    def neighbours(text: str, against: str) -> set[tuple[int, str]]:
        lone = [it.start() for it in re.finditer(f"[^ {re.escape(against)}]+", text) if len(it[0]) == 1]
        places = [at for at in lone if re.match(f"[{_UNSPACED}]", text[at]) and text[at] not in _FILLER]
        return {(side, f" {text} "[at + 1 + side]) for at in places for side in (-1, 1)} - {(-1, " "), (1, " ")}

    return bool(neighbours(one, other) & neighbours(other, one))


def _other_question(one: str, other: str) -> bool:
    asked, other_asked = (_among(_QUESTIONS)(text) for text in (one, other))
    return bool(asked and other_asked and asked != other_asked)


def _opposite(one: str, other: str) -> bool:
    words, others = set(_words(one)), set(_words(other))
    own, theirs = words - others, others - words
    negated = any(prefix + word in theirs for word in own for prefix in _PREFIXES)
    return negated or any(own & first and theirs & second for first, second in _OPPOSITES)


def _turned(one: str, other: str) -> bool:
    """A word that follows "from" in one text and "to" in the other."""

    def ends(text: str, side: str) -> set[str]:
        words = [word for word in _words(text) if word in _TOWARDS or word not in _FILLER]
        return {words[at + 1] for at, word in enumerate(words[:-1]) if _TOWARDS.get(word) == side}

    return bool((ends(one, "from") - ends(one, "to")) & ends(other, "to"))


def _swapped(one: str, other: str) -> bool:
    """Two words that have changed sides around a third, as in "A owes B" and "B owes A"."""
    words, others = _words(one), _words(other)
    counts, other_counts = Counter(words), Counter(others)
    places = {word: at for at, word in enumerate(others) if counts[word] == other_counts[word] == 1}
    highest = middle = -1
    for word in (word for word in words if word in places):
        at, carries = places[word], word not in _FILLER
        if carries and at < middle:
            return True
        if at < highest:
            middle = max(middle, at)
        elif carries:
            highest = at
    return False


def _passive(one: str, other: str) -> bool:
    """The passive voice in one text only, which reverses a direction and leaves the order as it was."""
    voice = re.compile(r"(?:ed|en) by\b|被")
    return bool(voice.search(one)) and not voice.search(other)


_MUST_MATCH: dict[str, Callable[[str], object]] = {
    "script": _scripts,
    "number": _numbers,
    "sign": lambda text: _SIGN.findall(_normal(text)),
    "quotation": _QUOTED.findall,
    "negation": lambda text: sum(word in _NEGATIONS for word in _words(text)),
    "time": _among(_TIMES),
}
_MUST_NOT_HOLD: dict[str, Callable[[str, str], bool]] = {
    "name": lambda one, other: _other_name(one, other) or _other_character(one, other),
    "question": _other_question,
    "opposite": _opposite,
    "direction": lambda one, other: _turned(one, other) or _swapped(one, other) or _passive(one, other),
}
