"""Words that change with the clock or the visitors, while the page says the same."""

import re
from collections.abc import Iterator

_NUMBER = r"(?<![\d.,])\d{1,3}"
_UNIT = r"(?:s(?:ec(?:ond)?)?|min(?:ute)?|h(?:(?:ou)?r)?|d(?:ay)?|w(?:(?:ee)?k)?|m(?:o|onth)?)s?\.?"
_SPAN = rf"(?:{_NUMBER}\s?|(?:an?|one|a few|less than an?)\s)(?:{_UNIT}|y(?:(?:ea)?r)?s?)"
_FOREIGN_SPAN = (
    rf"(?:{_NUMBER}|eine[mr]|une?|una|uma?|een|quelques)\s"
    r"(?:se[ckgmt]|min|stund|tag|woch|monat|jahr|heur|jour|mois|an|añ|hor|or[ae]|d[ií]a|giorn|m[eê]s"
    r"|uur|dag|we|maand|jaar|godz|dni|tyg|mies|lat|сек|мин|час|дн|ден|нед|мес|год|лет)\w{0,6}"
)
_AGE = (
    rf"\b(?:(?:about|over|almost)\s)?{_SPAN}(?:(?:,|\sand)?\s{_SPAN})?\sago\b"
    r"|\b(?:just now|moments? ago|yesterday|today)\b"
    rf"|\b(?:vor|il y a|hace|há)\s{_FOREIGN_SPAN}|{_FOREIGN_SPAN}\s(?:fa|geleden|temu|назад)\b"
    rf"|{_NUMBER}\s?(?:秒|分钟?|小时|時間|天|日|周|週間|[个ヶか]月|초|분|시간|일)\s?[前전]"
)
_COUNT = r"(?<![\d.,$€£])\d[\d,.]{0,12}\s?[km]?"
_VIEWS = (
    r"(?:(?:page\s?)?views?|reads|hits|visits|visitors|aufrufe|vues|vistas|visitas|visualizações"
    r"|visualizzazioni|weergaven|wyświetleń|просмотр\w{0,2})"
)
# What a plan allows is no counter: "up to 10,000 views a month".
_COUNTER = (
    rf"(?<!up to )(?<!includes ){_COUNT}\s{_VIEWS}\b(?!\s?(?:/|per\b|a\s|each\b|included|of\b))"
    rf"|\b{_VIEWS}(?:\*\*)?:(?:\*\*)?\s?{_COUNT}"
    rf"|\b(?:viewed|read|visited|accessed)\s{_COUNT}\s?times?\b"
    rf"|(?:阅读|浏览|閲覧|조회)[数量수]?[:：\s(（]{{0,2}}{_COUNT}"
)
_DRIFT = re.compile(rf"(?P<code>`[^`]*`)|{_AGE}|{_COUNTER}", re.IGNORECASE)
_FENCE = re.compile(r"[\s>]*(?:[-\d.]+ )?(`{3,})")
_COLUMNS = {
    re.compile(rf"\W*{_VIEWS}\W*", re.IGNORECASE): re.compile(_COUNT, re.IGNORECASE),
    re.compile(r"\W*(?:age|idle)\W*", re.IGNORECASE): re.compile(rf"{_NUMBER} {_UNIT}"),
}


def differ_only_in_drift(old: str, new: str) -> bool:
    """Whether two texts in Markdown are the same but for ages and view counters."""
    if old.count("\n") != new.count("\n"):
        return False
    return all(
        before == after or (not is_code and _steady(before, head) == _steady(after, head))
        for (before, is_code, head), after in zip(_lines(old), new.split("\n"), strict=True)
    )


def _lines(markdown: str) -> Iterator[tuple[str, bool, str]]:
    """Each line, whether it is in a listing, and the head of the table that it is in."""
    fence = head = ""
    for line in markdown.split("\n"):
        head = (head or line) if line.startswith("|") else ""
        yield line, bool(fence), head
        if found := _FENCE.match(line):
            fence = "" if fence and len(found[1]) >= len(fence) else fence or found[1]


def _steady(line: str, head: str) -> str:
    cells = line.split("|") if head else [line]
    for place, name in enumerate(head.split("|")[: len(cells)]):
        for names, values in _COLUMNS.items():
            if names.fullmatch(name) and values.fullmatch(cells[place].strip()):
                cells[place] = ""
    return _DRIFT.sub(lambda found: found["code"] or "\0", "|".join(cells))
