"""Put in place the content that a browser or a standard script would."""

import html
import re
from itertools import islice
from typing import Any, TypeGuard
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.text import one_line
from hivecrawl.extraction.html.declared import Declared
from hivecrawl.extraction.html.dom import (
    Classes,
    ancestors,
    append,
    attribute,
    children_of,
    element,
    remove,
    replace,
    shown_text,
    unique,
)
from hivecrawl.extraction.html.parse import check_size, parse
from hivecrawl.extraction.html.shells import waiting_notices

# Streamed blocks
_ID = re.compile(r"(.*)([BPS]):([0-9a-f]+)")  # a boundary, a placeholder or a segment
_CALL = re.compile(r"""\$R([CRS])\(\s*["']([^"']{1,80})["']\s*,\s*["']([^"']{1,80})["']""")
_SOLID_PLACE = "pl-"
_OPENINGS = ("$", "$?", "$!", "$~")

# Shadow roots
_ROOTS = "template[shadowrootmode], template[shadowroot]"

# Masked addresses
_MASKED = "[data-cfemail], a[href*='/cdn-cgi/l/email-protection#']"

# An article in JSON-LD
_TAG = re.compile(r"</(?:p|div|h\d|li|a|b|i|em|strong|span)>|<(?:br|p)\b", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[^<>]*+>")
_NOT_LETTERS = re.compile(r"[\W_]+")
_REPLIES = frozenset(["comment", "commentCount", "interactionStatistic"])
_LEAST_ARTICLE = 200  # characters
_PROBES, _PROBE = 12, 24  # pieces of the article that are looked for, and their length
_FIRST_PARAGRAPHS = 200


def place_streamed_blocks(tree: LexborHTMLParser) -> None:
    """Move to their placeholders the slow parts that React and Solid send last, hidden."""
    templates = {node.id or "": node for node in tree.tags("template")}
    if any(":" in name for name in templates):
        _place_reacts(tree)
    if any(name.startswith(_SOLID_PLACE) for name in templates):
        _place_solids(templates)


def _place_solids(templates: dict[str, LexborNode]) -> None:
    unclosed: set[int] = set()
    for name, segment in list(templates.items()):
        if (place := templates.pop(_SOLID_PLACE + name, None)) is None:
            continue
        content = segment.template_fragments()[0]
        templates.update((node.id or "", node) for node in content.css("template"))
        stale = _fallback(place, unclosed, closing=_SOLID_PLACE + name)
        replace(place, *children_of(content))
        for node in stale:
            remove(node)


def _place_reacts(tree: LexborHTMLParser) -> None:
    named = _named_places(tree)
    places: dict[str, LexborNode] = {}
    unclosed: set[int] = set()
    # A place comes before its segment, so no segment can be moved into itself.
    for node in tree.css("[id*=':']"):
        if not (found := _ID.fullmatch(name := node.id or "")):
            continue
        if node.tag == "template":
            places[name] = node
        elif found[2] == "S":
            wanted = (named.get(name), f"{found[1]}B:{found[3]}", f"{found[1]}P:{found[3]}")
            if place := next((places.pop(key) for key in wanted if key in places), None):
                fallback = _fallback(place, unclosed, "/$") if "B:" in (place.id or "") else []
                replace(place, *children_of(node))
                for stale in (*fallback, node):
                    remove(stale)


def _named_places(tree: LexborHTMLParser) -> dict[str, str]:
    """Each segment's place, as the scripts give it."""
    calls = (call for script in tree.css("script") for call in _CALL.findall(script.text()))
    return dict((one, other) if kind == "S" else (other, one) for kind, one, other in calls)


def _fallback(place: LexborNode, unclosed: set[int], closing: str) -> list[LexborNode]:
    """What is shown while waiting: all up to the comment that closes the boundary."""
    parent = place.parent
    if parent is None or parent.mem_id in unclosed:
        return []
    found: list[LexborNode] = []
    depth, node = 1, place.next
    while node is not None:
        if node.is_comment_node:
            opens = closing == "/$" and node.comment_content in _OPENINGS
            depth += opens - (node.comment_content == closing)
            if not depth:
                return found
        found.append(node)
        node = node.next
    unclosed.add(parent.mem_id)
    return []


def attach_shadow_roots(tree: LexborHTMLParser) -> None:
    """Show each declarative shadow root in its host, with the host's children in its slots."""
    waiting = unique(tree.css(_ROOTS))
    hosts: set[int] = set()
    for template in waiting:  # it grows, since a root may hold further hosts
        host = template.parent
        if host is None or not host.is_element_node or host.mem_id in hosts:
            continue
        hosts.add(host.mem_id)
        shadow = template.template_fragments()[0]
        waiting += unique(shadow.css(_ROOTS))
        for style in shadow.css("style"):
            style.attrs["scoped"] = ""  # its rules do not reach the rest of the page
        remove(template)
        _fill_slots(host, shadow.css("slot"))
        append(host, *children_of(shadow))


def _fill_slots(host: LexborNode, slots: list[LexborNode]) -> None:
    assigned: dict[str, list[LexborNode]] = {}
    for child in children_of(host):
        name = attribute(child, "slot") if child.is_element_node else ""
        assigned.setdefault(name, []).append(child)
        remove(child)
    for slot in slots:
        children = assigned.pop(attribute(slot, "name"), [])
        if any(not (child.is_empty_text_node or child.is_comment_node) for child in children):
            for default in children_of(slot):
                remove(default)
            append(slot, *children)


def unmask_addresses(tree: LexborHTMLParser, classes: Classes) -> None:
    """Undo Cloudflare's masking of whatever looks like an e-mail address, even `package@1.2`."""
    for node in classes.css(_MASKED):
        if text := _unmasked(attribute(node, "data-cfemail")):
            replace(node, text)
        elif address := _unmasked(attribute(node, "href").partition("#")[2]):
            node.attrs["href"] = f"mailto:{address}"
            if (label := node.first_child) and "protected]" in (label.text_content or ""):
                replace(label, unquote(address.partition("?")[0]))


def _unmasked(digits: str) -> str:
    """Decode a masked address, whose first byte is the key to the others."""
    try:
        masked = bytes.fromhex(digits)
    except ValueError:
        return ""
    return one_line(bytes(byte ^ masked[0] for byte in masked[1:]).decode(errors="replace"))


def show_declared_article(tree: LexborHTMLParser, declared: Declared) -> None:
    """Add the article that a page gives to search engines as JSON-LD, and to readers by script."""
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
    """Whether a main entity may be the whole text. A thread's is only its first post."""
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
