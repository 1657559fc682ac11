"""Links whose markup shows that they are controls, and no way to a page."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy.action_words import LEAVE, REMOVING, SIGN_OUT
from hivecrawl.core.policy.actions import squeezed

Attributes = dict[str, str | None]

_PLAIN = frozenset(["href", "class", "id", "title", "rel", "target", "aria-label", "style"])
_SENDING_NAME = re.compile(r"(?:hx|ic|ng)-(?:post|put|patch|delete)(?:-to|-from)?$|^data-post$")
_SENDING_METHODS = ("post", "put", "patch", "delete")
_SENDING_SCRIPT = re.compile(r"\.(?:request)?submit\(|\.post\(|['\"](?:post|put|delete)['\"]", re.I)
_CONFIRMING_SCRIPT = re.compile(r"confirm\w*\s*\(", re.IGNORECASE)
_LABELS = dict.fromkeys(SIGN_OUT | LEAVE, Hop.SIGN_OUT) | dict.fromkeys(REMOVING, Hop.REMOVAL)
_LONGEST_LABEL = 60
_NAMED = re.compile(r"""(?:class|id|src|icon|testid|<use[^>]*href)="([^"]*)""")
_SIGN_OUT_NAME = re.compile(
    r"logout|signout|logoff|\b(?:log|sign)[-_](?:out|off)\b"
    r"|power-off|box-arrow-right|right-from-bracket"
)
_REMOVAL_NAME = re.compile(r"\b(?:trash|delete|submitdelete)\b")
_IMAGE_LABEL = re.compile(r'(?:alt|title|aria-label)="([^"]*)')
_MARKUP_READ = 600


def scripted_hop(attributes: Attributes) -> Hop | None:
    """Whether a script would send the link by another method than GET, or ask before it does."""
    if attributes.keys() <= _PLAIN:
        return None
    hop = None
    for name, given in attributes.items():
        value = given or ""
        is_method = name.endswith("method") and value.strip().lower() in _SENDING_METHODS
        is_script = name == "onclick"
        if is_method or _SENDING_NAME.search(name) or (is_script and _SENDING_SCRIPT.search(value)):
            return Hop.SENT
        if "confirm" in name or (is_script and _CONFIRMING_SCRIPT.search(value)):
            hop = Hop.CONFIRMED
    return hop


def labelled_hop(node: LexborNode, attributes: Attributes) -> Hop | None:
    """Whether the link's label, class, id or icon says that it signs out or deletes."""
    if hop := _by_label(node.text()) or _by_names(attributes.get("class")):
        return hop
    for name in ("title", "aria-label"):
        if name in attributes and (hop := _by_label(attributes[name] or "")):
            return hop
    child = node.first_child
    has_markup = child is not None and (child.next is not None or child.tag != "-text")
    hop = _by_markup((node.inner_html or "")[:_MARKUP_READ]) if has_markup else None
    return hop or _by_names(attributes.get("id"))


def _by_label(label: str) -> Hop | None:
    label = label.strip()
    return _by_short_label(label) if len(label) <= _LONGEST_LABEL else None


@lru_cache(maxsize=2048)  # a site's menu comes again on every page
def _by_short_label(label: str) -> Hop | None:
    # The user's name may follow, as in "Log out (ada)".
    return _LABELS.get(squeezed(label.partition("(")[0].partition("[")[0]))


@lru_cache(maxsize=512)
def _by_names(names: str | None) -> Hop | None:
    names = (names or "").lower()
    if _SIGN_OUT_NAME.search(names):
        return Hop.SIGN_OUT
    return Hop.REMOVAL if _REMOVAL_NAME.search(names) else None


@lru_cache(maxsize=2048)
def _by_markup(markup: str) -> Hop | None:
    if "=" not in markup:
        return None
    hops = [*map(_by_label, _IMAGE_LABEL.findall(markup)), *map(_by_names, _NAMED.findall(markup))]
    return next(filter(None, hops), None)
