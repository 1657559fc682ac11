"""Text and typed words in the form that SQLite's FTS5 needs."""

import re
import unicodedata
from itertools import pairwise

from hivecrawl.core.text import one_line

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

_MOST_TERMS = 64
_BREAK = "\x1f"  # ends a token, and is taken out of snippets again
# Scripts whose words no spaces mark off. Each character is a token, and a word is a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
)
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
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
    return _UNSPACED_CHARACTER.sub(rf"{_BREAK}\g<0>{_BREAK}", _normal(text))


def shown(snippet: str) -> str:
    return snippet.replace(_BREAK, "")


def queries(words: str) -> list[str]:
    """FTS5 expressions to try in turn: every term, then any. Nothing typed acts as syntax."""
    terms = [phrase or word for phrase, word in _TERM.findall(_normal(words))]
    parts = [part for term in terms for part in _likely_words(term)]
    every, some = _joined(terms, "AND"), _joined(parts, "OR")
    if names := _joined([name for term in terms if "." in term for name in term.split(".")], "OR"):
        # This selects nothing more, but ranks the page titled os.path first for os.path.join.
        every = f"{every} AND ({every} OR title: ({names}))"
    return [query for query in dict.fromkeys([every, some]) if query]


def _likely_words(term: str) -> list[str]:
    """A question in Chinese or Japanese is one term. Its pairs of characters stand for words."""
    words = []
    for run in _RUN.finditer(term):
        words += ["".join(pair) for pair in pairwise(run[1] or "")] or [run[0]]
    return words


def _joined(terms: list[str], operator: str) -> str:
    phrases = [f'"{indexed(term)}"' for term in dict.fromkeys(terms) if any(map(str.isalnum, term))]
    return f" {operator} ".join(phrases[:_MOST_TERMS])


def _normal(text: str) -> str:
    text = _OTHER_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), one_line(text))
    return unicodedata.normalize("NFC", text)
