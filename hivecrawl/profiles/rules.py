"""What a profile and a rule are."""

from collections.abc import Callable
from dataclasses import dataclass

from hivecrawl.core.pages import ContentKind, Format, Page


def as_read(page: Page) -> Page:
    """The parser of a page that extraction has already read well."""
    return page


@dataclass(frozen=True, slots=True)
class Profile:
    """A kind of response. Its parser returns the page with whatever it reads better replaced."""

    id: str
    format: Format | None = None  # None: whichever format the page came in
    content_kind: ContentKind = "page"
    parser: Callable[[Page], Page] = as_read


@dataclass(frozen=True, slots=True)
class Rule:
    profile: Profile
    claims: Callable[[Page], bool]
