"""Text and typed words in the form that SQLite's FTS5 needs."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from hivecrawl.core.text import one_line

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

_MOST_TERMS = 64
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        "a an the i me my we our you your it its this that these those there am is are was were be"
        " been do does did can could should would will how what which where when why who to of in"
        " on at by for from with into about and or so as",
    )
)
_BREAK = "\x1f"  # ends a token, and is taken out of snippets again
# Scripts whose words no spaces mark off. Each character is a token, and a word is a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
)
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# SQLite knows only Unicode 6.1. It takes newer emoji and signs for letters, and so would join them
# to a word. It would do the same with the marks that follow an emoji.
_NOT_A_LETTER = re.compile(r"[^\x00-\x7f\w]")
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"
_RUN = re.compile(f"([{_UNSPACED}]+)|[^{_UNSPACED}]+")
_OTHER_FORMS = re.compile("[\ufb00-\ufb06０-９Ａ-Ｚａ-ｚ\uff66-\uff9f]+")  # ligatures and widths
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_TARGET = r"\]\((?:https?|file|mailto):(?:\\.|[^\s()\\]|\([^\s()]*+\))*+\)"
_LINK = re.compile(rf"!?\[((?:\\.|[^\[\]\\]|\[[^\[\]]*+\])*+){_TARGET}")
_CODE_OR_MARKUP = re.compile(
    r"^[ >]*+(?P<fence>`{3,}+)[^\n`]*+\n(?P<block>(?s:.*?))^[ >]*+(?P=fence)"
    r"|(?P<ticks>`++)(?P<span>[^\n]+?)(?P=ticks)"
    r"|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|^[ >]*+(?:#++ |[-|: ]++$)|\*++",
    re.MULTILINE,
)


def without_markup(markdown: str) -> str:
    """Near enough for a snippet, and many times quicker than parsing. Link targets go."""

    def text_of(found: re.Match[str]) -> str:
        return found["block"] or found["span"] or found["escaped"] or ""

    return _CODE_OR_MARKUP.sub(text_of, _LINK.sub(r"\1", markdown))


def indexed(text: str) -> str:
    text = _NOT_A_LETTER.sub(_set_apart, _normal(text))
    return _UNSPACED_CHARACTER.sub(rf"{_BREAK}\g<0>{_BREAK}", text)


def _set_apart(found: re.Match[str]) -> str:
    is_accent = unicodedata.category(found[0]).startswith("M") and found[0] not in _EMOJI_MARKS
    return found[0] if is_accent else f"{_BREAK}{found[0]}{_BREAK}"


def shown(snippet: str) -> str:
    return snippet.replace(_BREAK, "")


class Query(NamedTuple):
    """Each term is an FTS5 phrase, so nothing typed acts as syntax."""

    whole: list[str]  # as typed
    scored: list[str]  # the same, but with a run of Chinese or Japanese in pairs of characters


def query_of(words: str) -> Query:
    found = _TERM.findall(_normal(words))
    typed = [phrase or word for phrase, word in found]
    telling = [phrase or word for phrase, word in found if not _is_filler(word)]
    terms = telling if _phrases(telling) else typed
    parts = [part for term in terms for part in _likely_words(term)]
    return Query(_phrases(terms), _phrases(parts))


def _is_filler(word: str) -> bool:
    return word.rstrip("?,.").lower() in _FILLERS


def _likely_words(term: str) -> list[str]:
    """A question in Chinese or Japanese is one term. Its pairs of characters stand for words."""
    words = []
    for run in _RUN.finditer(term):
        words += ["".join(pair) for pair in pairwise(run[1] or "")] or [run[0]]
    return words


def _phrases(terms: list[str]) -> list[str]:
    phrases = [f'"{indexed(term)}"' for term in dict.fromkeys(terms) if any(map(str.isalnum, term))]
    return phrases[:_MOST_TERMS]


def _normal(text: str) -> str:
    text = _OTHER_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), one_line(text))
    return unicodedata.normalize("NFC", text)
