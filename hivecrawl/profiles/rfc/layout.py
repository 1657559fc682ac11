"""Tell paragraphs, list items and terms from what must keep its spacing.

A block is cut into runs: lines that wrap into one another. What is in doubt is fenced,
since a fence loses nothing.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from hivecrawl.profiles.rfc.pages import Block, Part, indent_of
from hivecrawl.profiles.rfc.to_markdown import Unwrapper, wraps

_MARKER = re.compile(
    r" *+(?:(?P<bullet>[o*+•-])|(?P<number>\d{1,3}[.)])"
    r"|(?P<letter>\((?:\d{1,3}|[a-zA-Z]|[ivx]{2,4})\)|(?:[a-zA-Z]|[ivx]{2,4})[.)]))"
    r" {1,6}(?=\S)"
)
_CITATION = re.compile(r" *+\[[\w.&+/:-][\w .&+/:,-]{0,40}\](?: +(?=[\w\"])|$)")
_LABEL = re.compile(r" *+\S+(?: \S+){0,5}?  +(?=\S)")
_CAPTION = re.compile(r" *+(?:Figure|Table|Fig\.) [A-Z]?[\d.-]+(?:[:.]|$| +-)")
_ASIDE = re.compile(r" *+\|(?:  .*[^|])?")
_RULE = re.compile(r" *+[\w<\"][\w<>\".-]*+ *+(?:=/?|::?=)(?: |$)")
_CODE_START = re.compile(r" *+(?:/\*|//|#\w+ [<\"A-Z_]|# |; |-- |[{}]|<[?!/]|[CS]: )")
_DRAWING = re.compile(r"[-=_~*]{4}|\+[-=]{2}|-\+-|[-=]{2}\+|^ *\| | \|$|\.{5}|(?:\. ){4}|[─│]")
_GAP = re.compile(r"[^\s.?!:]   +\S|\S     +\S")
_WORD = re.compile(r"[(\"']*+[^\W\d_]++(?:[-'/][^\W\d_]++)*+[-)\"'.,;:?!]*+")
_SMALL_WORD = re.compile(
    r"\b(?:the|an?|of|to|is|are|be|in|and|or|for|that|with|by|as|this|not|see)\s", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"(?:[^.]\.|[:?!])[)\"'\]]*$")
_MESSAGE_LINE = re.compile(r" *+(?:[A-Z][\w-]*: \S|[A-Z]+ \S+ [A-Z]+/\d|[A-Z]+/\d\.\d \d{3})")
_LONGEST_TERM = 8


def read_layout(block: Block, margin: int, unwrapper: Unwrapper) -> Iterator[Part]:
    lines = block.lines
    if _CAPTION.match(lines[0]) and len(lines) <= 3 and not any(map(_DRAWING.search, lines)):
        yield Part("paragraph", unwrapper.join(lines), margin)
        return
    if quoted := _quoted(lines, unwrapper):
        yield Part("quote", quoted, indent_of(lines[0]))
        return
    runs = _runs(lines)
    prose_indent = -1  # where the block's prose starts, once it has some
    in_code = False
    for at, run in enumerate(runs):
        indent = indent_of(run[0])
        following = runs[at + 1] if at + 1 < len(runs) else []
        may_be_prose = not in_code or (indent <= prose_indent and _SMALL_WORD.search(run[0]))
        may_be_prose = may_be_prose and not _opens_code_block(run, following)
        at_margin = indent <= max(margin, prose_indent)
        if may_be_prose and _is_term(run, following):
            yield Part("term", unwrapper.join(run), indent)
        elif may_be_prose and (_is_prose(run) or (at_margin and _is_plain_line(run, following))):
            yield _prose(run, unwrapper)
        else:
            in_code = True
            yield Part("code", "\n".join(run), indent, "", 0 if at else block.blanks_before)
            continue
        in_code, prose_indent = False, indent


def continues_over_page(above: list[str], below: list[str]) -> bool:
    """Whether a page break cut through a block, where no blank line was meant."""
    last, first = above[-1], below[0]
    if _DRAWING.search(last) and _DRAWING.search(first):
        return "|" in last or "|" in first
    if _RULE.match(above[0]):
        if _RULE.match(first):
            return len(above) > 1 and bool(_RULE.match(last) or _RULE.match(above[1]))
        return indent_of(first) > indent_of(above[0])
    if indent_of(first) == 0 < indent_of(last) or _MARKER.match(first) or _RULE.match(first):
        return False
    starts_small = first.lstrip()[0].islower()
    if _SENTENCE_END.search(last[-8:]) and not (starts_small and last.endswith(("e.g.", "i.e."))):
        return _CITATION.match(above[0]) is not None and _hangs(above, first)
    if last.endswith(";") and not starts_small:
        return False
    if len(above) == 1 and _CITATION.fullmatch(last):
        return indent_of(first) > indent_of(last)
    is_aligned = indent_of(first) == indent_of(last) or _hangs(above, first)
    is_cut = wraps(last, first) or (starts_small and len(above) > 1 and wraps(above[-2], last))
    return is_aligned and is_cut and indent_of(last) + len(above) > 1


def continues_over_blank(above: list[str], below: list[str]) -> bool:
    """Whether a stray blank line, left by an earlier pagination, lies inside a sentence."""
    last, first = above[-1], below[0]
    if not (last[-1].islower() and indent_of(last) == indent_of(first) and wraps(last, first)):
        return False
    word = first.split()[0]
    goes_on = word.islower() or word in ("MUST", "SHOULD", "MAY")
    is_sentence = goes_on and not _MARKER.match(first) and below[-1].endswith(".")
    return is_sentence and len(above) > 1 and _is_prose(above[-2:]) and _is_prose(below[:2])


def _hangs(above: list[str], first: str) -> bool:
    """Whether a line lies under the text of the item or entry above, and not under its marker."""
    if len(above) > 1:
        return indent_of(first) == indent_of(above[-1]) > indent_of(above[0])
    return indent_of(first) > indent_of(above[0]) and wraps(above[0], first)


def _quoted(lines: list[str], unwrapper: Unwrapper) -> str:
    """The paragraphs of an aside, which has a bar down its left side, one a line."""
    if not all(map(_ASIDE.fullmatch, lines)):
        return ""
    unbarred = (line.replace("|", " ", 1).rstrip() for line in lines)
    runs = [run for worded, block in groupby(unbarred, bool) if worded for run in _runs([*block])]
    return "\n".join(map(unwrapper.join, runs)) if all(map(_is_prose, runs)) else ""


def _runs(lines: list[str]) -> list[list[str]]:
    runs = [[lines[0]]]
    for line in lines[1:]:
        if _extends(runs[-1], line):
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _extends(run: list[str], line: str) -> bool:
    start, indent, last = indent_of(run[0]), indent_of(line), run[-1]
    opening = _MARKER.match(run[0]) or _CITATION.match(run[0])
    if len(run) > 1 and indent != indent_of(last):
        return False
    if _MARKER.match(line) and (last.endswith(":") or (opening and indent <= start)):
        return False
    if opening and indent > start:
        is_under_text = indent <= opening.end() or opening.end() == len(run[0])
        if is_under_text and not _MARKER.match(line):
            return True
    if _CITATION.match(run[0]) and _CITATION.match(line) and last.endswith("."):
        return False
    if len(run) == 1 and indent > start and last.endswith(":"):
        return False
    # Authors break lines by hand too, in the middle of a sentence.
    goes_on = indent == indent_of(last) and len(last) > 45 and line.lstrip()[0].islower()
    return wraps(last, line) or (goes_on and bool(_SMALL_WORD.search(last)))


def _is_prose(run: list[str]) -> bool:
    opening = _MARKER.match(run[0]) or _CITATION.match(run[0])
    label = opening or _LABEL.match(run[0])
    hangs = label and len(run) > 1 and indent_of(run[1]) > indent_of(run[0])
    lines = [run[0][label.end() :] if label and (opening or hangs) else run[0], *run[1:]]
    text = " ".join(line.strip() for line in lines)
    ends_sentence = bool(_SENTENCE_END.search(text[-8:]))
    small_words = len(_SMALL_WORD.findall(text))
    words = text.split()
    if not words or _CODE_START.match(run[0]) or any(map(_DRAWING.search, lines)):
        return False
    wordiness = sum(bool(_WORD.fullmatch(word)) for word in words) / len(words)
    is_fluent = wordiness > 0.75 and small_words >= max(len(run), 2)
    if _RULE.match(run[0]) and not (is_fluent and ends_sentence and ";" not in text):
        return False
    if any(map(_GAP.search, lines)):
        is_justified = len(run) > 1 and len({len(line) for line in run[:-1]}) == 1
        is_slip = sum(bool(_GAP.search(line)) for line in lines) * 3 <= len(run)
        return is_fluent and (is_justified or is_slip) and "      " not in text
    if opening:
        return wordiness >= 0.3 or ("," in text if opening.re is _CITATION else len(words) < 4)
    if len(run) > 1:
        if ends_sentence:
            return wordiness >= 0.5 or (wordiness >= 0.2 and small_words > 0)
        return wordiness >= 0.5 and small_words >= len(run) - 1 and not _MESSAGE_LINE.match(run[1])
    if ends_sentence:
        return wordiness >= 0.5 and (small_words > 0 or text[0].isupper())
    return is_fluent and text[0].isupper() and not _MESSAGE_LINE.match(text)


def _opens_code_block(run: list[str], following: list[str]) -> bool:
    """A lone line with code straight below it is part of that code, unless it introduces it."""
    if len(run) > 1 or not following or _MARKER.match(run[0]) or run[0].endswith(":"):
        return False
    return indent_of(following[0]) <= indent_of(run[0]) and _is_code_block(following)


def _is_code_block(run: list[str]) -> bool:
    return not (_is_prose(run) or _is_plain_line(run, []))


def _is_term(run: list[str], following: list[str]) -> bool:
    """A short line with its explanation indented below."""
    if len(run) > 1 or not following or indent_of(following[0]) <= indent_of(run[0]):
        return False
    line = run[0].strip()
    if _MARKER.match(line) or _MARKER.match(following[0]) or _CODE_START.match(following[0]):
        return False
    is_code = _DRAWING.search(line) or _GAP.search(line) or line.endswith(("{", "(", "[", ";", ","))
    return not is_code and len(line.split()) <= _LONGEST_TERM and _is_prose(following)


def _is_plain_line(run: list[str], following: list[str]) -> bool:
    """A few words that lead from one example to the next, or name what follows."""
    line = run[0]
    if len(run) > 1 or _RULE.match(line) or _CODE_START.match(line) or _MESSAGE_LINE.match(line):
        return False
    if following and not (_MARKER.match(following[0]) or _SMALL_WORD.search(line)):
        return False
    if _GAP.search(line) or _DRAWING.search(line) or line.endswith(("{", ";")):
        return False
    words = line.split()
    return sum(bool(_WORD.fullmatch(word)) for word in words) * 2 >= len(words)


def _prose(run: list[str], unwrapper: Unwrapper) -> Part:
    indent = indent_of(run[0])
    marker = _MARKER.match(run[0])
    # An initial, or the end of a number, can start a line of an ordinary paragraph.
    is_initial = marker and marker["letter"] and len(run) > 1 and indent_of(run[1]) <= indent
    if not marker or is_initial:
        return Part("paragraph", unwrapper.join(run), min(map(indent_of, run)))
    if marker["letter"]:
        return Part("item", unwrapper.join(run), indent)
    text = unwrapper.join([run[0][marker.end() :], *run[1:]])
    return Part("item", text, indent, marker["number"] or "-")
