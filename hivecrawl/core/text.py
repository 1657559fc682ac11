"""Put plain text into Markdown so that it reads as it was typed."""

import re

_TERMINAL_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\))")
_LINE_END = re.compile(r"\r\n?|[\x0b\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_INLINE_MARK = re.compile(
    r"`|\\(?=[!-/:-@\[-`{-~]|$)|<(?=\S)|&(?=#?\w{1,32};)|~(?:(?=~)|(?<=\S~)(?!\w)|(?<=~~))"
    r"|[(:](?<=\].)"  # brackets alone make no link, so citations such as [1] stay bare
    r"|\*(?:(?<! \*)|(?! ))|_(?:(?<![^\W_]_)|(?![^\W_]))"
)
# A paragraph's line that would start a block, or turn the line above into a heading or a table.
_BLOCK_MARK = re.compile(r"(?=#{1,6}(?:\s|$)|>|[-+](?:\s|$)|[-=|:\s]+$)|\d{1,9}(?=[.)](?:\s|$))")


def printable(text: str, form_feed: str = "\n") -> str:
    """Without terminal escapes and control characters; every line ends in a line feed."""
    text = _LINE_END.sub("\n", _TERMINAL_ESCAPE.sub("", text))
    return _CONTROL.sub("", text).replace("\f", form_feed)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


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
    fence = "`" * (max(map(len, re.findall(r"``+", text)), default=2) + 1)
    return f"{fence}{language}\n{text}\n{fence}"
