"""Pages with nothing to read: only a form to fill in, or a notice that a list is empty."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.policy.containment import is_page_of_site
from hivecrawl.core.policy.texts import HEADING, IMAGE, LINK, unlinked, words_in

_LONGEST = 1500  # characters of Markdown
_MOST_LINKS = 3
_THINGS = r"(?:[\w-]+ ){1,3}"
_EMPTY_STATE = re.compile(
    rf"(?:sorry )?(?:(?:there (?:are|is)|you have) )?(?:currently )?no {_THINGS}"
    r"(?:(?:were |was )?found|yet|to (?:display|show)|at the moment)"
    r"|(?:your|the) (?:shopping )?(?:cart|basket|bag|list|wish ?list) is (?:currently )?empty"
    r"|nothing (?:found|here(?: yet)?|to (?:display|show))|no (?:results|data|entries|items)"
    rf"|keine {_THINGS}(?:gefunden|vorhanden)|aucune? (?:résultat|donnée)(?: à afficher| trouvé)?"
    r"|no (?:hay|se encontraron) (?:resultados|datos)"
)
_LABELLED_LINK = re.compile(rf"[^\[.]{{1,30}}: {LINK.pattern}")  # such as "Subscribe: [RSS](...)"
_FIELDS = "textarea, select, input:not([type=hidden], [type=submit], [type=button], [type=search])"
_LABELS = "form :is(label, fieldset, option, button, th)"
_OUTSIDE_CONTENT = ("header", "nav", "footer", "aside")


def emptiness_sign(tree: LexborHTMLParser, url: str, markdown: str) -> str:
    """What shows that the page has nothing to read; empty if it has. Any figure is a fact."""
    if not markdown or len(markdown) > _LONGEST or IMAGE.search(markdown):
        return ""
    if re.search(r"\d", LINK.sub(r"\1", markdown)):
        return ""
    lines = markdown.split("\n")
    has_rows = sum(line.startswith("|") for line in lines) != 2  # more than a header and its rule
    lines = [line for line in lines if has_rows or not line.startswith("|")]
    targets = [target for _, target in LINK.findall("\n".join(lines))]
    if len(targets) > _MOST_LINKS or not all(is_page_of_site(each, url) for each in targets):
        return ""
    lines = [line for line in lines if not _LABELLED_LINK.fullmatch(line)]
    texts = [" ".join(words_in(unlinked(line))) for line in lines if not HEADING.match(line)]
    others = [text for text in texts if text and not _EMPTY_STATE.fullmatch(text)]
    labels = {word for node in tree.css(_LABELS) for word in words_in(node.text(separator=" "))}
    if not labels.issuperset(words_in(" ".join(others))):
        return ""
    if not has_rows or len(others) < len([text for text in texts if text]):
        return "it only shows that a list is empty"
    return "it is only a form" if any(map(_is_content_form, tree.css("form"))) else ""


def _is_content_form(form: LexborNode) -> bool:
    """A search box or a newsletter's field is on every page, and has one field."""
    node: LexborNode | None = form
    while node is not None:
        if node.tag in _OUTSIDE_CONTENT:
            return False
        node = node.parent
    return len(form.css(_FIELDS)) > 1
