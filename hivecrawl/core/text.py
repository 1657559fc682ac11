"""The one cleaner of crawled text, and plain text as Markdown that reads as it was typed."""

import re

_TERMINAL_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x00\x07\x1b\n]*+(?:\x07|\x1b\\))")
_LINE_END = re.compile(r"\r\n?|[\x0b\x85\u2028\u2029]")
# The later ranges reorder what is displayed, and stray surrogates cannot be written as UTF-8.
_CONTROLS = r"\x01-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff"
_CONTROL = re.compile(rf"[\x00{_CONTROLS}]")
_UNCLEAN = re.compile(rf"[\x00\x0b-\r\u2028\u2029{_CONTROLS}]")
_INVISIBLE = re.compile(rf"(?!\s)[{_CONTROLS}\xad\u200b]")
_LONGEST_LINE = 3000
_INLINE_MARK = re.compile(
    r"`|\\(?=[!-/:-@\[-`{-~]|$)|<(?=\S)|&(?=#?\w{1,32};)|~(?:(?=~)|(?<=\S~)(?!\w)|(?<=~~))"
    r"|[(:](?<=\].)"  # brackets alone make no link, so citations such as [1] stay bare
    r"|\*(?:(?<! \*)|(?! ))|_(?:(?<![^\W_]_)|(?![^\W_]))"
)
# A paragraph's line that would start a block, or turn the line above into a heading or a table.
_BLOCK_MARK = re.compile(r"(?=#{1,6}(?:\s|$)|>|[-+](?:\s|$)|[-=|:\s]+$)|\d{1,9}(?=[.)](?:\s|$))")


def without_controls(text: str, form_feed: str = "\n") -> str:
    """Without terminal escapes and control characters; every line ends in a line feed."""
    if not _UNCLEAN.search(text):
        return text
    text = _LINE_END.sub("\n", _TERMINAL_ESCAPE.sub("", text))
    return _CONTROL.sub("", text).replace("\f", form_feed)


def squeeze(text: str) -> str:
    """Single spaces, and nothing invisible but NUL, with which the Markdown writer marks places."""
    text = " ".join(text.split())
    if text.replace("\0", "").isprintable():
        return text
    return " ".join(_INVISIBLE.sub("", _TERMINAL_ESCAPE.sub("", text)).split())


def one_line(text: str) -> str:
    return squeeze(text.replace("\0", ""))


def safe_line(text: str) -> str:
    """A bounded line for a terminal or a database, whatever a server sent. It keeps its indent."""
    return without_controls(text[:_LONGEST_LINE]).replace("\n", " ").replace("\t", " ")


def escape_inline(text: str) -> str:
    return _INLINE_MARK.sub(r"\\\g<0>", text)


def escape_line(line: str) -> str:
    """One stripped line of a paragraph."""
    line = escape_inline(line)
    mark = _BLOCK_MARK.match(line)
    return f"{mark[0]}\\{line[mark.end() :]}" if mark else line


def heading(level: int, text: str) -> str:
    text = escape_inline(text)
    closable = f"{text[:-1]}\\#" if text.endswith("#") else text  # a final # would be dropped
    return f"{'#' * level} {closable}"


def fenced(text: str, language: str = "") -> str:
    fence = "`" * (max(map(len, re.findall(r"``+", text))) + 1) if "``" in text else "```"
    return f"{fence}{language}\n{text}\n{fence}"
