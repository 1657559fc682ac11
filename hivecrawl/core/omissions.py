"""What was left out of a page, and why. Sizes are characters of plain text."""

from enum import StrEnum
from typing import NamedTuple


class Why(StrEnum):
    TEMPLATE = "the site's template"
    MODEL = "the model"
    RULE = "the rule"  # followed by its name
    TRAFILATURA = "trafilatura"
    OUTSIDE_CONTAINER = "outside the generator's container"
    OUTSIDE_MAIN = "outside the main landmark"
    BOILERPLATE = "menu or footer"
    COMMENTS = "readers' comments"
    HIDDEN = "hidden text"
    CONTROL = "control"
    SELECTOR = "a selector"
    METADATA = "moved to metadata"
    REST = "smaller parts"  # all that is past the few largest
    UNKNOWN = "not known"  # the advice says why not


def in_words(cause: str) -> str:
    """The cause as a message says it."""
    return "scored as not part of the content" if cause == Why.MODEL else cause


class Omission(NamedTuple):
    cause: str  # a `Why`, which for a rule is followed by its name
    place: str  # CSS for the page as it was served
    text: str  # its start
    size: int
    advice: str  # the flags that bring it back, or else a sentence


class OmissionReport(NamedTuple):
    url: str
    kept: int
    shown: int  # what was kept or left out, less hidden text
    is_thin: bool
    omissions: list[Omission]
