"""Keep a page's text from becoming markup or active links."""

import re
from urllib.parse import quote

from hivecrawl.core.urls.parts import without_credentials

_MARKUP = re.compile(
    r"[\\`*\[\]<_&~]"
    r"(?:(?<=[\\`*\[\]])"
    r"|(?<=<)(?! )"
    r"|(?<=_)(?:(?<![^\W_]_)|(?![^\W_]))"  # snake_case is safe
    r"|(?<=&)(?=#?\w*+[;\0])"
    r"|(?<=~)(?:(?=~| ?\0)|(?<=[~\0]~)|(?<=\0 ~)))"
)
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=[>|]|#+(?: |$)|[-+](?: |$)|[-=:][-=:| ]*$)")
_UNSAFE_IN_DESTINATION = re.compile(r"[\x00-\x20\x7f-\x9f<>\\`|]")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_PAIRED_BRACKETS = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_ACTIVE_SCHEMES = ("javascript:", "data:", "vbscript:", "blob:", "about:", "view-source:")


def escape(text: str) -> str:
    return _MARKUP.sub(_escaped, text)


def _escaped(found: re.Match[str]) -> str:
    return "\\" + found[0]


def escape_line_start(line: str) -> str:
    found = _BLOCK_START.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def destination(url: str) -> str | None:
    """An absolute URL as it stands in a Markdown link, or None if it must not be linked."""
    if url.startswith(_ACTIVE_SCHEMES):
        return None
    url = _UNSAFE_IN_DESTINATION.sub(lambda found: quote(found[0]), without_credentials(url))
    if "&" in url:
        url = _ENTITY.sub(r"\\&", url)
    if ("(" in url or ")" in url) and not _PAIRED_BRACKETS.fullmatch(url):
        url = url.replace("(", r"\(").replace(")", r"\)")
    return url
