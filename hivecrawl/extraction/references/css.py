"""The URLs of a stylesheet: url(), @import and image-set()."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2

from hivecrawl.extraction.references.sources import Edit, Role, Visitor, edited

_MAY_HAVE_URLS = re.compile(r"url\(|@import|image-set\(", re.IGNORECASE)
_TAKES_STRINGS = ("url", "src", "image-set", "-webkit-image-set")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\f]")
# tinycss2 tells where a token starts, but not where it ends.
_STRING = re.compile(r"""(["'])(?:\\\r\n|\\.|(?!\1).)*+\1?""", re.DOTALL)
_BARE_URL = re.compile(r"(?:\\.|[^)])*+\)?", re.DOTALL)
_NEEDS_ESCAPE = re.compile(r'[^ -~]|["\\<>&]')  # also what would end a <style> or break XML


def visit_css(css: str, visit: Visitor) -> str:
    if not _MAY_HAVE_URLS.search(css):
        return css
    line_starts = [0, *(found.end() for found in _LINE_BREAK.finditer(css))]
    edits = []
    for token in sorted(_url_tokens(css), key=lambda t: (t.source_line, t.source_column)):
        url = visit(token.value, Role.EMBED)
        if url == token.value:
            continue
        start = line_starts[token.source_line - 1] + token.source_column - 1
        text = '"' + _NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]):x} ", url) + '"'
        is_bare = token.type == "url"
        if written := (_BARE_URL if is_bare else _STRING).match(css, start):
            edits.append(Edit(start, written.end(), f"url({text})" if is_bare else text))
    return edited(css, edits)


def _url_tokens(css: str) -> Iterator[Any]:
    try:
        blocks = [(tinycss2.parse_component_value_list(css, skip_comments=True), False)]
    except ValueError:  # a number with more digits than Python will convert
        return
    while blocks:
        tokens, takes_strings = blocks.pop()
        rule, follows_import = "", False
        for token in tokens:
            if token.type == "whitespace":
                continue
            if token.type == "at-keyword":
                rule = token.lower_value
            elif token == ";" or token.type == "{} block":
                rule = ""
            if rule == "namespace":  # its URL is only a name
                continue
            is_url_string = token.type == "string" and (takes_strings or follows_import)
            if token.type == "url" or is_url_string:
                yield token
            elif token.type == "function":
                blocks.append((token.arguments, token.lower_name in _TAKES_STRINGS))
            elif token.type.endswith(" block"):
                blocks.append((token.content, False))
            follows_import = token.type == "at-keyword" and rule == "import"
