"""A stored crawl's state, and what became of one URL, in words."""

import re
import shlex
from textwrap import shorten

from hivecrawl.core.advice import COMMAND
from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.fixes import advice_in
from hivecrawl.core.reasons import Reason, describe, in_words
from hivecrawl.core.site_template import Template
from hivecrawl.core.summary import counted, figures, kept_lines, run_line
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
    # One process that has ended is no news.
    shows_nodes = len(status.nodes) > 1 or any(node.state == "working" for node in status.nodes)
    return [
        run_line(*status[:4]),
        status.ending.sentence(COMMAND),
        status.ending.changes_sentence(),
        *figures(tally, COMMAND),
        *kept_lines(tally),
        *(map(_node_line, status.nodes) if shows_nodes else ()),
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
    state = {"left": "ended", "lost": "lost, as it stopped answering"}.get(node.state, node.state)
    work = f", {node.hosts} hosts, {node.in_flight} in flight" if node.state == "working" else ""
    return f"Node {node.name}: {state}, {counted(node.settled, 'URL')} done{work}."


def why_lines(why: Explanation, project: str, has_database: bool = False) -> list[str]:
    unseen = f"{why.url}: not seen; no page that run {why.run} read links to it"
    lines = [*(_way_lines(why) if why.way else [unseen]), *_history_lines(why)]
    is_own = why.state != State.REDIRECTED
    for number, reason in enumerate(why.obstacles):
        if number or not is_own:  # or the first line has named it
            lines.append(
                f"{'Also in' if number else 'In'} the way: {_in_words(reason.cause, reason.detail)}"
            )
        if advice := reason.said(COMMAND):
            lines.append(f"To change that: {advice}")
    if flags := COMMAND.settings(advice_in(why.obstacles)):
        database = " --database URL" * has_database  # its address may hold a password
        lines.append(f"Run: hivecrawl crawl -p {shlex.quote(project)}{database} {flags}")
    return lines


def _in_words(cause: str, detail: str) -> str:
    return describe(in_words(cause), detail)


def _way_lines(why: Explanation) -> list[str]:
    way, entry = why.way, why.way[-1]
    outcome = _outcome(entry, why.reason)
    lines = [f"{entry.url}: {outcome}", f"Way from a seed, to depth {entry.depth}:"]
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


def _outcome(entry: Entry, reason: Reason | None) -> str:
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
            return "not fetched, as max_pages ended the run" if reason else "waiting"
    verb = "failed" if entry.state == State.FAILED else "skipped"
    return f"{verb}, {_in_words(*reason)}" if reason else verb
