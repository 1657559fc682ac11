"""A node leases whole queues, so that one node at a time talks to a host."""

import os
import socket
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, bindparam, exists, func, select, update

from hivecrawl.store.database import batches
from hivecrawl.store.frontier.entries import FIRST
from hivecrawl.store.schema import State, nodes, queues, urls

_NAMED = select(queues.c.name).where(queues.c.name.in_(bindparam("names", expanding=True)))
_HEADS = _NAMED.add_columns(
    *(
        select(column)
        .where(urls.c.state == State.WAITING, urls.c.queue == queues.c.name)
        .order_by(urls.c.level, urls.c.rank)
        .limit(1)
        .scalar_subquery()
        for column in (urls.c.level, urls.c.rank)
    )
)
_NOT_BEING_FILLED = _NAMED.with_for_update(skip_locked=True)
_BY_NAME = update(queues).where(queues.c.name == bindparam("key"))
# With key_share, a lock does not block the nodes that add URLs to the queue.
_HELD = (
    select(queues.c.name).where(queues.c.node == bindparam("node")).with_for_update(key_share=True)
)
_ANY_PENDING = select(queues.c.name).where(queues.c.pending == True).limit(1)  # noqa: E712
_HAS_PARTS = exists().where(
    urls.c.state == State.WAITING, urls.c.queue == queues.c.name, urls.c.level == FIRST
)
_BEAT = update(nodes).where(nodes.c.name == bindparam("key"))


class Census(NamedTuple):
    nodes: int
    pending_queues: int  # counted only as far as it matters


class Lease(NamedTuple):
    level: int
    rest: float  # seconds to leave the host alone, because another node had it


def held(connection: Connection, node: str) -> set[str]:
    """The node's queues. None can be taken from it until this transaction ends."""
    return set(connection.execute(_HELD, {"node": node}).scalars())


def any_pending(connection: Connection) -> bool:
    return connection.execute(_ANY_PENDING).first() is not None


def any_parts_waiting(connection: Connection) -> bool:
    return connection.execute(_ANY_PENDING.where(_HAS_PARTS)).first() is not None


def any_overdue(connection: Connection, now: float) -> bool:
    overdue = select(queues.c.name).where(queues.c.node.is_not(None), queues.c.lease_until < now)
    return connection.execute(overdue.limit(1)).first() is not None


def renew(connection: Connection, node: str, until: float) -> set[str]:
    mine = update(queues).where(queues.c.node == node).values(lease_until=until)
    return set(connection.execute(mine.returning(queues.c.name)).scalars())


def report(connection: Connection, node: str, **values: float) -> None:
    connection.execute(_BEAT, {"key": node, **values})


def census(connection: Connection, node: str, now: float, most_each: int) -> Census:
    others = select(func.count()).where(nodes.c.name != node, nodes.c.alive_until > now)
    alive = connection.execute(others).scalar_one() + 1
    pending = _ANY_PENDING.limit(most_each * alive + 1).subquery()
    return Census(alive, connection.execute(select(func.count()).select_from(pending)).scalar_one())


def take(
    connection: Connection,
    node: str,
    count: int,
    now: float,
    until: float,
    only_parts: bool = False,
) -> dict[str, Lease]:
    free = (
        select(queues)
        .where(queues.c.pending == True, queues.c.lease_until < now)  # noqa: E712
        .order_by(queues.c.level, queues.c.rank)
        .limit(count)
        .with_for_update(key_share=True, skip_locked=True)
    )
    rows = connection.execute(free.where(_HAS_PARTS) if only_parts else free).all()
    if rows:
        values = {"node": node, "last_node": node, "lease_until": until}
        connection.execute(_BY_NAME, [{"key": row.name, **values} for row in rows])
    return {r.name: Lease(r.level, 0 if r.last_node in (None, node) else r.rest) for r in rows}


def found_again(connection: Connection, names: Collection[str]) -> dict[str, Lease]:
    """The leases from a commit whose answer was lost. Who had each is unknown, so all must rest."""
    query = _NAMED.add_columns(queues.c.level, queues.c.rest)
    rows = connection.execute(query, {"names": list(names)}).all() if names else ()
    return {row.name: Lease(row.level, row.rest) for row in rows}


def note_rests(connection: Connection, rests: Mapping[str, float]) -> None:
    if rests:
        connection.execute(_BY_NAME, [{"key": name, "rest": rest} for name, rest in rests.items()])


def release(
    connection: Connection, idle: Iterable[str], surplus: Collection[str], up_to: Mapping[str, int]
) -> set[str]:
    """Give up the idle queues that are empty, in `surplus`, or past their level in `up_to`."""
    heads = _heads(connection, idle)
    # A URL that another node is adding cannot be seen yet, but that node's lock on the queue can.
    for batch in batches([name for name, head in heads.items() if head is None]):
        heads = {name: heads[name] for name in heads.keys() - batch}
        locked = connection.execute(_NOT_BEING_FILLED, {"names": batch}).scalars().all()
        heads |= _heads(connection, locked)
    rows = []
    for name, head in heads.items():
        if head is None or name in surplus or head[0] > up_to.get(name, head[0]):
            level, rank = head or (0, 0)
            free = {"node": None, "lease_until": 0, "pending": head is not None}
            rows.append({"key": name, "level": level, "rank": rank, **free})
    if rows:
        connection.execute(_BY_NAME, rows)
    return {str(row["key"]) for row in rows}


def _heads(connection: Connection, names: Iterable[str]) -> dict[str, tuple[int, int] | None]:
    """The level and rank of each queue's first waiting URL."""
    return {
        name: None if level is None else (level, rank)
        for batch in batches(names)
        for name, level, rank in connection.execute(_HEADS, {"names": batch})
    }


def leave(connection: Connection, node: str) -> None:
    mine = update(queues).where(queues.c.node == node)
    connection.execute(mine.values(node=None, lease_until=0))
    report(connection, node, alive_until=0, in_flight=0, left=True)


def new_node_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}:{uuid4().hex[:6]}"


def has_died_here(name: str) -> bool:
    """Whether the node ran on this machine and its process is gone."""
    import psutil

    machine, process, _ = name.rsplit(":", 2)
    return machine == socket.gethostname() and not psutil.pid_exists(int(process))
