"""An article that the page gives to search engines as JSON-LD, and to readers only by script."""

import html
import re
from itertools import islice
from typing import Any, TypeGuard

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.errors import UnreadableError
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.normalise.edits import append, children_of, element, remove
from hivecrawl.extraction.html.normalise.finding import ancestors, shown_text
from hivecrawl.extraction.html.parse import check_size, parse
from hivecrawl.extraction.html.shells import waiting_notices

_TAG = re.compile(r"</(?:p|div|h\d|li|a|b|i|em|strong|span)>|<(?:br|p)\b", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[^<>]*+>")
_NOT_LETTERS = re.compile(r"[\W_]+")
_REPLIES = frozenset(["comment", "commentCount", "interactionStatistic"])
_LEAST_ARTICLE = 200  # characters
_PROBES, _PROBE = 12, 24  # pieces of the article that are looked for, and their length
_FIRST_PARAGRAPHS = 200


def show_declared_article(tree: LexborHTMLParser, declared: Declared) -> None:
    inner = (thing.get("mainEntity") for thing in declared.things)
    things = [*declared.things, *(thing for thing in inner if _is_article(thing))]
    is_shell = any("text" in thing for thing in things) and not tree.css_first("h1")
    bodies = ((_body_of(thing, is_shell), thing) for thing in things)
    articles = {body: thing for body, thing in bodies if len(body) >= _LEAST_ARTICLE}
    if len(articles) != 1 or tree.body is None:  # several are a list of other pages
        return
    source, thing = articles.popitem()
    if str(thing.get("isAccessibleForFree")).lower().endswith("false"):
        return  # a browser would not show it either
    source = source if _TAG.search(source) else html.unescape(source)
    letters = _letters(html.unescape(_ANY_TAG.sub("", source)))
    paragraphs = islice(tree.css("p"), _FIRST_PARAGRAPHS)
    prose = "".join(node.text() for node in paragraphs if not node.css_first("script"))
    if _is_shown(letters, _letters(prose)):
        return
    shown = _letters(shown_text(tree.body, None))
    if _is_shown(letters, shown) or not (parts := _parts(tree.body, source)):
        return
    for notice in waiting_notices(tree):
        remove(notice)
    # The page may show the opening already, as a teaser.
    for _ in range(min(3, len(parts) - 1)):
        if (opening := _letters(parts[0].text())) and opening in shown:
            del parts[0]
    headline = thing.get("headline")
    if isinstance(headline, str) and not tree.css_first("h1"):
        parts.insert(0, element(tree.body, "h1", html.unescape(headline)))
    append(_place(tree, tree.body), *parts)


def _is_article(entity: object) -> TypeGuard[dict[str, Any]]:
    """A thread's main entity is only its first post."""
    return isinstance(entity, dict) and "Forum" not in str(entity.get("@type"))


def _body_of(thing: dict[str, Any], is_shell: bool) -> str:
    body = thing.get("articleBody")
    # A post without its replies would pass for the whole page, which then is never rendered.
    if body is None and is_shell and _REPLIES.isdisjoint(thing):
        is_post = str(thing.get("@type")).endswith(("Article", "Posting"))
        body = thing.get("text") if is_post else None
    if isinstance(body, list):
        return "\n".join(part for part in body if isinstance(part, str))
    return body if isinstance(body, str) else ""


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


def _is_shown(article: str, page: str) -> bool:
    starts = range(0, len(article), len(article) // _PROBES + 1)
    return 2 * sum(article[at : at + _PROBE] in page for at in starts) >= len(starts)


def _parts(near: LexborNode, source: str) -> list[LexborNode]:
    if not _TAG.search(source):
        source = "".join(f"<p>{html.escape(line)}</p>" for line in source.splitlines() if line)
    try:
        check_size(source.encode(errors="replace"))
        body = parse(source).body
    except UnreadableError:
        return []
    holder = element(near, "div")
    holder.inner_html = (body and body.inner_html) or ""
    return children_of(holder)


def _place(tree: LexborHTMLParser, body: LexborNode) -> LexborNode:
    headline = tree.css_first("h1")
    for above in ancestors(headline, 6) if headline else ():
        if above.tag in ("article", "main"):
            return above
    main = tree.css_first("main, [role=main]")
    place = element(body, "article" if main else "main")
    if not main and (footer := tree.css_first("body > footer")):
        footer.insert_before(place, move=True)
    else:
        append(main or body, place)
    return place
