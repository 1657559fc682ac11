"""Pages whose script does nothing but send the browser on."""

import re

from selectolax.lexbor import LexborHTMLParser

_LONGEST_SCRIPT = 1000
_COMMENT = re.compile(r"/\*.*?\*/|(?:^|(?<=[\s;]))//[^\n]*|<!--|-->", re.DOTALL)
_LOCATION = r"(?:(?:window|document|top|self)\.)*location"
_KEPT_PART = rf"(?:\s*\+\s*{_LOCATION}\.(?:search|hash))*"
_TEXT = r"""(?P<quote>["'`])(?P<url>(?:(?!(?P=quote)|\$\{)[^\n])+)(?P=quote)"""
_MOVE = rf"{_LOCATION}(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*{_TEXT}{_KEPT_PART}\s*\)?"
_FUNCTION = r"(?:function\s*\(\s*\)|\(\s*\)\s*=>)\s*\{?\s*"
# At once, on load or after a pause, but under no condition and in no handler of a click.
_SCRIPT = re.compile(
    rf"(?:(?:(?:window\.)?(?:onload\s*=|setTimeout\s*\()|\()\s*{_FUNCTION})?"
    rf"{_MOVE}[\s;}}]*(?:,\s*(?P<pause>\d{{1,9}})\s*)?[\s;()]*"
)


def scripted_target(tree: LexborHTMLParser, longest_pause: float) -> str | None:
    """The URL, as written, to which a script of the page moves within that many seconds."""
    for script in tree.css("script:not([src]):not([nomodule])"):
        code, kind = script.text(), script.attributes.get("type") or "javascript"
        if len(code) > _LONGEST_SCRIPT or "location" not in code:
            continue
        found = _SCRIPT.fullmatch(_COMMENT.sub("", code).strip())
        is_run = "javascript" in kind or kind == "module"
        if found and is_run and int(found["pause"] or 0) <= 1000 * longest_pause:
            return found["url"].replace("\\/", "/")
    return None
