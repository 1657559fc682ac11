"""A stored crawl's state, in words."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, func, select

from hivecrawl.core.summary import figures
from hivecrawl.store import tally
from hivecrawl.store.database import crawl_row, now_in
from hivecrawl.store.frontier.node_names import has_died_here
from hivecrawl.store.schema import nodes, queues


def status_lines(connection: Connection) -> list[str]:
    crawl, now, counts = crawl_row(connection), now_in(connection), tally.count(connection)
    held = select(func.count()).where(queues.c.node == nodes.c.name).scalar_subquery()
    members = connection.execute(select(nodes, held.label("hosts")).order_by(nodes.c.name)).all()
    if crawl.finished_at:
        state = f"{'failed' if crawl.failure else 'finished'} {_moment(crawl.finished_at)}"
    elif any(_is_working(node, now) for node in members):
        state = "running"
    else:
        state = "interrupted; the same command carries on"
    limits = crawl.terms.get("limit", {})
    return [
        f"Run {crawl.run}, started {_moment(crawl.started_at or now)}, {state}.",
        *([f"Cause: {crawl.failure}."] if crawl.failure else []),
        *figures(counts),
        f"Waiting: {counts.waiting:,} (max_pages={str(limits.get('max_pages')).lower()}),"
        f" and {counts.too_deep:,} past max_depth={str(limits.get('max_depth')).lower()}.",
        *(_node_line(node, now) for node in members),
    ]


def _is_working(node: Row[*tuple[Any, ...]], now: float) -> bool:
    return bool(node.alive_until > now) and not has_died_here(node.name)


def _node_line(node: Row[*tuple[Any, ...]], now: float) -> str:
    state = "left" if node.left else "working" if _is_working(node, now) else "lost"
    work = f", {node.hosts} hosts, {node.in_flight} in flight" if state == "working" else ""
    return f"Node {node.name}: {state}, {node.settled:,} URLs settled{work}."


def _moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"
