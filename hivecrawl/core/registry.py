"""A table that several parties share, in which each can change only its own entries."""

from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class OwnershipError(ValueError):
    """An attempt to replace or retract another owner's entry."""


class Entry(NamedTuple, Generic[T]):
    key: str
    value: T
    owner: str


class Registry(Generic[T]):
    def __init__(self, kind: str = "entry") -> None:
        self._kind = kind  # what errors call an entry
        self._entries: dict[str, Entry[T]] = {}

    def register(self, key: str, value: T, *, owner: str) -> None:
        """Add an entry, or replace one's own, which keeps its place in the order."""
        self._check_owner(key, owner, "replace")
        self._entries[key] = Entry(key, value, owner)

    def retract(self, key: str, *, owner: str) -> None:
        """Remove one's own entry, if it is there."""
        self._check_owner(key, owner, "retract")
        self._entries.pop(key, None)

    def get(self, key: str) -> T | None:
        entry = self._entries.get(key)
        return entry.value if entry else None

    def entries(self) -> list[Entry[T]]:
        """In order of registration."""
        return list(self._entries.values())

    def _check_owner(self, key: str, owner: str, action: str) -> None:
        entry = self._entries.get(key)
        if entry and entry.owner != owner:
            raise OwnershipError(
                f"{owner!r} cannot {action} the {self._kind} {key!r}: it belongs to {entry.owner!r}"
            )
