"""People's names in a byline."""

import re

from hivecrawl.extraction.html.metadata import byline_words
from hivecrawl.extraction.html.patterns import lazy_pattern

_LEADS = "|".join(sorted(byline_words.PUBLISHED | {"story", "words", "text", "article", "post"}))
_BY = "|".join(sorted(byline_words.BY))
_LABEL = re.compile(rf"(?:(?:{_LEADS}) )?(?:{_BY})(?: ?[:：] ?| |$)", re.IGNORECASE)
_END = lazy_pattern(r"[|•·»/(:;\[]| [-–—] |(?<=[^\W\d_]{4})\. ")
_JOINT = re.compile(rf",? (?:{'|'.join(sorted(byline_words.AND))}|&) ")
_STOPS = (
    byline_words.PUBLISHED
    | byline_words.MODIFIED
    | byline_words.TAGS
    | {"on", "in", "at", "last", "share", "joined", "since"}
)
_NO_LOGIN = re.compile(r"@|\d\.\d")  # an address or a version
_LONGEST_NAME = 60
_MOST_WORDS = 5


def after_label(text: str) -> str | None:
    """What follows "By" or "Author:", if the text begins so."""
    found = _LABEL.match(text)
    return text[found.end() :] if found else None


def names_in(text: str, is_marked: bool) -> list[str]:
    """The names that `text` begins with. Where markup vouches for it, a login name is one too."""
    text = _END.split(text.strip(" |•·–—-,@"), maxsplit=1)[0].strip()
    *others, last = _JOINT.split(text)
    # After the last name, a comma brings a job or a place.
    parts = [part for other in others for part in other.split(",")] + [last.partition(",")[0]]
    found = []
    for part in parts:
        name = _leading_name(part.split(), is_marked and len(parts) == 1)
        if not name:
            break
        found.append(name)
    return found


def _leading_name(tokens: list[str], is_marked: bool) -> str | None:
    stops = (at for at, token in enumerate(tokens) if _is_stop(token, at))
    tokens = tokens[: next(stops, None)]
    name = " ".join(tokens)
    if not 1 < len(name) <= _LONGEST_NAME or len(tokens) > _MOST_WORDS:
        return None
    if all(token.lower() in byline_words.NOBODY | byline_words.PARTICLES for token in tokens):
        return None
    if is_marked and len(tokens) == 1:
        return name if name[0].isalpha() and not _NO_LOGIN.search(name) else None
    is_proper = all(
        (token[0].isalpha() and not token[0].islower()) or token in byline_words.PARTICLES
        for token in tokens
    )
    return name if is_proper and tokens[-1] not in byline_words.PARTICLES else None


def _is_stop(token: str, position: int) -> bool:
    is_filler = (
        position > 0 and token in byline_words.FILLERS and token not in byline_words.PARTICLES
    )
    return token.lower().rstrip("：") in _STOPS or token[0].isdigit() or is_filler
