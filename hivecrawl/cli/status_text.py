"""A stored crawl's state, and what became of one URL, in words."""

import re
from textwrap import shorten

from hivecrawl.core.advice import COMMAND
from hivecrawl.core.pages import Hop
from hivecrawl.core.site_template import Template
from hivecrawl.core.summary import figures, kept_lines, run_line
from hivecrawl.core.text import safe_line
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.run_outcome import Node
from hivecrawl.store.schema import State
from hivecrawl.store.status import Explanation, Status

_HOPS: dict[str, str] = {
    Hop.LINK: "link",
    Hop.CALENDAR: "calendar link",
    Hop.REDIRECT: "redirect",
    Hop.FRAME: "frame",
    Hop.NEXT_PAGE: "further page",
    Hop.RECHECK: "earlier document",
    Hop.SESSION_CHECK: "session check",
    Hop.EMBED: "embed",
    Hop.LIST: "sitemap or feed",
    Hop.LISTED: "listed",
    Hop.SENT: "link that a script sends",
    Hop.CONFIRMED: "link that asks for confirmation",
    Hop.SIGN_OUT: "sign-out link",
    Hop.REMOVAL: "delete link",
    Hop.NOFOLLOW: "nofollow link",
}


def status_lines(status: Status) -> list[str]:
    tally = status.tally
    pages, depth = (str(status.limits.get(name)).lower() for name in ("max_pages", "max_depth"))
    return [
        run_line(*status[:4]),
        status.ending.sentence(COMMAND),
        status.ending.changes_sentence(),
        *figures(tally, COMMAND),
        f"Waiting: {tally.waiting:,} (max_pages={pages}),"
        f" and {tally.too_deep:,} past max_depth={depth}.",
        *kept_lines(tally),
        *map(_node_line, status.nodes),
        *(line for site in status.templates.items() for line in _template_lines(*site)),
    ]


def _template_lines(origin: str, template: Template) -> list[str]:
    sides = {"above": template.above, "below": template.below}
    lines = [
        f"  left out {side} the text: {_first_words(line)}"
        for side, boilerplate in sides.items()
        for line in boilerplate
    ]
    return lines and [f"Template of {origin}, from {template.pages} pages:", *lines]


def _first_words(markdown: str) -> str:
    """The start of the text, without the targets of links, which may hold an account's key."""
    return shorten(safe_line(re.sub(r"!?\[|\]\(\S+\)", "", markdown)), 60, placeholder=" …")


def _node_line(node: Node) -> str:
    work = f", {node.hosts} hosts, {node.in_flight} in flight" if node.state == "working" else ""
    return f"Node {node.name}: {node.state}, {node.settled:,} URLs settled{work}."


def why_lines(why: Explanation) -> list[str]:
    unseen = f"{why.url}: not seen; no page that run {why.run} read links to it"
    lines = [*(_way_lines(why.way) if why.way else [unseen]), *_history_lines(why)]
    is_own = why.state != State.REDIRECTED
    for number, reason in enumerate(why.obstacles):
        if number or not is_own:  # or the first line has named it
            lines.append(f"{'Also in' if number else 'In'} the way: {reason}")
        if advice := reason.said(COMMAND):
            lines.append(f"To change that: {advice}")
    return lines


def _way_lines(way: list[Entry]) -> list[str]:
    entry = way[-1]
    lines = [f"{entry.url}: {_outcome(entry)}", f"Way from a seed, to depth {entry.depth}:"]
    lines += [f"  {step.url} ({_HOPS.get(step.hops[-1:], 'seed')})" for step in way]
    if entry.taken_by and entry.state != State.PASSED:
        lines.append(f"In scope by: {entry.taken_by}")
    return lines


def _history_lines(why: Explanation) -> list[str]:
    if (history := why.history) is None:
        return []
    if history.removal:
        return [f"Run {history.run} removed it: {history.removal}."]
    return [f"Run {history.run} wrote it; the project still holds it."]


def _outcome(entry: Entry) -> str:
    match entry.state:
        case State.WRITTEN if entry.source == "stale":
            return f"written from an earlier run, marked stale ({entry.detail})"
        case State.WRITTEN:
            return "written as a document"
        case State.REDIRECTED:
            return f"redirects to {entry.detail}"
        case State.LISTED:
            return "read as a list of URLs"
        case State.SAVED:
            return "saved as a file"
        case State.WAITING:
            return "waiting"
    verb = "failed" if entry.state == State.FAILED else "skipped"
    return f"{verb}, {entry.reason}"
