"""Profiles, their rules, and the rules that other packages provide in code or by entry point."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from hivecrawl.core.pages import ContentKind, Format, Page
from hivecrawl.core.registry import Registry

ENTRY_POINT_GROUP = "hivecrawl.profiles"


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


providers: Registry[Rule] = Registry("profile")


def register(rule: Rule, *, owner: str) -> None:
    """Put a rule ahead of the built-in ones, under the id of its profile."""
    if not isinstance(rule, Rule):
        raise TypeError(f"{owner!r} must provide a Rule, not {type(rule).__name__}")
    providers.register(rule.profile.id, rule, owner=owner)


def retract(rule: Rule | str, *, owner: str) -> None:
    """Take back a rule, given itself or the id of its profile."""
    load_entry_points()  # or an installed rule would arrive after its retraction
    providers.retract(rule if isinstance(rule, str) else rule.profile.id, owner=owner)


def provided_rules() -> list[Rule]:
    load_entry_points()
    return [entry.value for entry in providers.entries()]


@cache
def load_entry_points() -> None:
    """Register each installed rule, with the name of its distribution as the owner."""
    from importlib.metadata import entry_points  # slow to import

    for point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name):
        owner = point.dist.name if point.dist else point.name
        try:
            register(point.load(), owner=owner)
        except Exception as error:
            raise RuntimeError(f"cannot load the profile {point.value}: {error}") from error
