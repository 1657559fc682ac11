"""An age, such as "3 minutes ago", becomes the time that its markup gives.

The age changes with the clock while the page says the same, and is false once it is stored.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import squeeze
from hivecrawl.extraction.html.dom import Classes, Nesting, attribute, is_code, replace
from hivecrawl.extraction.html.metadata import byline_words
from hivecrawl.extraction.html.metadata.bounded_search import short_texts
from hivecrawl.extraction.html.metadata.dates import CLOCK, HAS_YEAR, dates_in
from hivecrawl.extraction.html.patterns import lazy_pattern

_ROUGHLY = (
    "about|over|almost|less than|more than|etwa|fast|mehr als|weniger als|environ|presque|plus de"
    "|moins de|alrededor de|cerca de|más de|menos de|casi|circa|ongeveer|около|約|大约"
)
_NUMBER = (
    r"(?<![\d.,])\d{1,3}\s?|\b(?:an?|one|a few|half an?|eine[mr]|wenigen|une?|una|unos|uma?|een"
    r"|quelques)\s"
)
_UNIT = (
    r"(?:(?:second|sec|minute|min|hour|hr|day|week|wk|month|mo|year|yr)s?|[smhdwy]"
    r"|(?:sekunde|minute|stunde|woche)n?|(?:tag|monat|jahr)(?:en?)?"
    r"|(?:seconde|heure|jour|semaine|an|segundo|minuto|hora|d[ií]a|semana|a[ñn]o)s?|mois|m[eê]s(?:es)?"
    r"|(?:second|minut|giorn|ann)[oi]|(?:or|settiman)[ae]|mes[ei]"
    r"|seconden|minuut|uur|dag(?:en)?|weken|maand(?:en)?|jaar"
    r"|(?:sekund|minut|godzin|miesi[ąę]c)[eęy]?|dzień|dni|tydzień|tygodnie?|rok|lata?"
    r"|(?:секунд|минут|час|недел|месяц|год)(?:[аыуиюь]|ов|ев)?|день|дн(?:я|ей)|лет)\b"
    r"|秒|分[钟鐘]?|小[时時]|時間|天|日|周|週間?|[个個ヶか]月|年|초|분|시간|일|주|개월|년"
)
_PART = rf"(?:{_NUMBER})(?:{_UNIT})"
_SPAN = rf"(?:(?:{_ROUGHLY})\s?)?{_PART}(?:,?\s?(?:and\s)?{_PART})?"
_BEFORE = r"\b(?:vor|il y a|hace|há)\s"
_AFTER = r"\s(?:ago|from now|fa|geleden|atrás|temu|назад)\b|\s?[前전]"
_NOW = (
    r"\b(?:(?:just |right )?now|(?:a |a few )?(?:moments?|seconds) ago|last (?:week|month|year)"
    r"|gerade eben|à l['’]instant|только что)\b|刚刚|たった今|방금"
    r"|\b(?:today|yesterday|heute|gestern|aujourd['’]hui|hier|hoy|ayer|сегодня|вчера)\b"
    rf"(?:,?\s(?:(?:at|um|à|a las|в)\s)?(?:{CLOCK.pattern}))?"
)
_AGE = lazy_pattern(rf"(?:{_BEFORE}|\bin\s){_SPAN}|{_SPAN}(?:{_AFTER})", re.IGNORECASE)
_BARE_SPAN = lazy_pattern(rf"{_SPAN}\.?", re.IGNORECASE)
_RECENT = lazy_pattern(_NOW, re.IGNORECASE)
_ENDS_BEFORE = re.compile(rf"{_BEFORE}$", re.IGNORECASE)
_STARTS_AFTER = re.compile(_AFTER, re.IGNORECASE)
_NAMED_AGE = lazy_pattern(r"(?<![a-z])age(?![a-z])|ago(?![a-z])|relative", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_LABELS = byline_words.PUBLISHED | byline_words.MODIFIED | {"last"}
_ZONE = re.compile(r"[A-Z]{1,5}")
_EPOCH = re.compile(r" \d{10}$")  # the same time again, in seconds
# On <ins> and <del>, `datetime` is the time of the edit.
_TIMED = "[datetime]:not(ins, del)"
_TITLED = "[title*='20'], [title*='19']"
_LONGEST = 80  # characters


def ages_as_times(tree: LexborHTMLParser, classes: Classes) -> None:
    in_code = Nesting(is_code)
    has_years = any(map(HAS_YEAR.search, filter(None, classes.values_of("title"))))
    for node in classes.css(f"{_TIMED}, {_TITLED}" if has_years else _TIMED):
        time = _time_of(node)
        if time and not in_code.of(node) and (texts := short_texts(node, _LONGEST)):
            _write_time(node, time, texts)


def _time_of(node: LexborNode) -> str:
    """An attribute that is a date, with or without the hour, and says nothing else."""
    for name in ("datetime", "title"):
        value = _EPOCH.sub("", attribute(node, name))
        # Any order of day and month will do, since the value is written as it stands.
        if len(value) <= _LONGEST and len(dates := dates_in(value, "en-us")) == 1:
            rest = _WORD.findall(f"{value[: dates[0].start]} {value[dates[0].end :]}")
            if all(word.lower() in byline_words.FILLERS or _ZONE.fullmatch(word) for word in rest):
                return squeeze(value)
    return ""


def _write_time(node: LexborNode, time: str, texts: list[tuple[LexborNode, str]]) -> None:
    line = " ".join(text for _, text in texts)
    has_hour = bool(CLOCK.search(time))  # an author who writes "today" gives only the day
    counted = _AGE.search(line)
    if age := counted or (has_hour and _RECENT.search(line)):
        before, after = line[: age.start()], line[age.end() :]
        is_alone = set(_WORD.findall(f"{before} {after}".lower())) <= _LABELS
        if is_alone or (counted and "datetime" in node.attrs):  # else it is part of a phrase
            _set_text(texts, f"{before}{time}{after}")
    elif _BARE_SPAN.fullmatch(line):  # a duration, unless something shows that it is an age
        is_named = has_hour and _NAMED_AGE.search(f"{node.tag} {attribute(node, 'class')}")
        if _cut(node.next, _STARTS_AFTER, True) or _cut(node.prev, _ENDS_BEFORE, False) or is_named:
            _set_text(texts, time)


def _cut(beside: LexborNode | None, word: re.Pattern[str], is_after: bool) -> bool:
    """Take away an "ago" that stands outside the element, and say whether there was one."""
    if beside is None or not beside.is_text_node:
        return False
    text = re.sub(r"\s+", " ", beside.text_content or "")
    if found := word.match(text) if is_after else word.search(text):
        replace(beside, text[: found.start()] + text[found.end() :])
    return bool(found)


def _set_text(texts: list[tuple[LexborNode, str]], line: str) -> None:
    """The spaces at both ends stay, since they may be all that parts it from its neighbours."""
    first, last = (texts[at][0].text_content or "" for at in (0, -1))
    replace(texts[0][0], " " * first[0].isspace() + line + " " * last[-1].isspace())
    for other, _ in texts[1:]:
        replace(other)
