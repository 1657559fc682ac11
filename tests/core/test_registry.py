import pytest

from hivecrawl.core.registry import OwnershipError, Registry


def test_entries_keep_their_order_when_replaced():
    registry = Registry[int]()
    registry.register("b", 1, owner="x")
    registry.register("a", 2, owner="y")
    registry.register("b", 3, owner="x")
    assert registry.entries() == [("b", 3, "x"), ("a", 2, "y")]
    assert (registry.get("b"), registry.get("c")) == (3, None)


def test_only_the_owner_replaces_or_retracts():
    registry = Registry[int]("source")
    registry.register("a", 1, owner="x")
    with pytest.raises(
        OwnershipError, match="'y' cannot replace the source 'a': it belongs to 'x'"
    ):
        registry.register("a", 2, owner="y")
    with pytest.raises(OwnershipError, match="'y' cannot retract"):
        registry.retract("a", owner="y")
    assert registry.get("a") == 1


def test_retracting_twice_is_harmless_and_frees_the_key():
    registry = Registry[int]()
    registry.register("a", 1, owner="x")
    registry.retract("a", owner="x")
    registry.retract("a", owner="x")
    registry.register("a", 2, owner="y")
    assert registry.entries() == [("a", 2, "y")]
