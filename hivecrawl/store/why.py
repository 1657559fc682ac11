"""What became of one URL, and why."""

from sqlalchemy import Connection, select

from hivecrawl.core.pages import Hop
from hivecrawl.core.reasons import advice_for, describe
from hivecrawl.store.database import crawl_row
from hivecrawl.store.frontier.ending import find_entry
from hivecrawl.store.frontier.entries import Entry
from hivecrawl.store.publishing import is_published
from hivecrawl.store.schema import State, changes, documents

_HOPS: dict[str, str] = {
    Hop.LINK: "link",
    Hop.CALENDAR: "calendar link",
    Hop.REDIRECT: "redirect",
    Hop.FRAME: "frame",
    Hop.NEXT_PAGE: "further page",
    Hop.EMBED: "embed",
    Hop.LIST: "sitemap or feed",
    Hop.LISTED: "listed",
    Hop.SENT: "link that a script sends",
    Hop.CONFIRMED: "link that asks for confirmation",
    Hop.SIGN_OUT: "sign-out link",
    Hop.REMOVAL: "delete link",
}


def outcome(entry: Entry) -> str:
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
    return f"{verb}, {describe(entry.rule or '', entry.detail)}"


def explain(connection: Connection, entry: Entry) -> list[str]:
    path = {entry.url: entry}
    step: Entry | None = entry
    while step and step.via and step.via not in path:
        if step := find_entry(connection, step.via):
            path[step.url] = step
    lines = [f"{entry.url}: {outcome(entry)}", f"Way from a seed, to depth {entry.depth}:"]
    lines += [f"  {s.url} ({_HOPS.get(s.hops[-1:], 'seed')})" for s in reversed(path.values())]
    if entry.taken_by and entry.state != State.PASSED:
        lines.append(f"In scope by: {entry.taken_by}")
    advice = advice_for(entry.rule, entry.url)
    if entry.state == State.WAITING:
        advice = "raise max_pages" if crawl_row(connection).finished_at else "let the crawl finish"
    return [*lines, f"To change that: {advice}"] if advice else lines


def explain_unseen(connection: Connection, url: str) -> list[str]:
    lines = [f"{url}: not seen; no page that run {crawl_row(connection).run} read links to it"]
    held = select(documents.c.run).where(documents.c.url == url, is_published(documents))
    last = select(changes).where(changes.c.url == url, is_published(changes))
    if run := connection.execute(held).scalar():
        lines.append(f"Run {run} wrote it; the project still holds it.")
    elif removal := connection.execute(last.order_by(changes.c.id.desc())).first():
        lines.append(f"Run {removal.run} removed it: {removal.reason}.")
    return [*lines, "To change that: give it as a seed, raise a limit, or use sitemaps=true"]
