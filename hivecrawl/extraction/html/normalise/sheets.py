"""What the page's own style sheets say of single classes."""

import re
from collections.abc import Iterator

from hivecrawl.extraction.html.normalise.finding import Classes

_ONE_CLASS = re.compile(r"\s*(?:span|a|small|strong|div|p|code)?\.([\w-]+)\s*")
_LONGEST_SHEET = 10_000  # a longer one is a framework's, whose names are known


def class_rules(classes: Classes, word: str) -> Iterator[tuple[str, str]]:
    """The class and the declarations of each rule that holds `word`."""
    for sheet in classes.sheets:
        if len(sheet) < _LONGEST_SHEET and word in sheet:
            for rule in sheet.split("}"):
                if word in rule and rule.count("{") == 1:
                    selectors, _, declarations = rule.partition("{")
                    for found in filter(None, map(_ONE_CLASS.fullmatch, selectors.split(","))):
                        yield found[1], declarations
