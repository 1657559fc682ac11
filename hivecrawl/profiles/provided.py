"""The rules that other packages provide, in code or by entry point."""

from functools import cache

from hivecrawl.core.registry import Registry
from hivecrawl.profiles.rules import Rule

ENTRY_POINT_GROUP = "hivecrawl.profiles"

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
