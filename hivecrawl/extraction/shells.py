"""Pages whose HTML is only a shell: around a script, or around a text document."""

import re

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.render.escaping import without_controls

_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #main-app,"
    " app-root, [ng-app], [ng-view], [data-reactroot], #swagger-ui, redoc"
)
_WAITING = re.compile(
    r"javascript|\bjs\b|loading|please wait|wird geladen|chargement|cargando|carregando|caricamento"
    r"|загрузка|加载|読み込み|로딩",
    re.IGNORECASE,
)
_SCRIPTS = "script:not([type]), script[type*=javascript], script[type=module]"
_LINK_TARGET = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)")
_LONGEST_SHELL = 1500  # characters of Markdown
_LONGEST_NOTICE = 250
_LEAST_WRAPPED = 0.8  # of the page's content
_LEAST_DOCUMENT = 300


def needs_scripts(tree: LexborHTMLParser, markdown: str) -> bool:
    """True if there is a script to run, and nothing to read but a request to wait for it."""
    if len(markdown) > _LONGEST_SHELL or not tree.css_first(_SCRIPTS):
        return False
    lines = [line for line in _LINK_TARGET.sub("", markdown).splitlines() if re.search(r"\w", line)]
    if not lines:
        return not tree.css_first("frame") and not (markdown and not tree.css_first(_MOUNT_POINTS))
    mount = tree.css_first(_MOUNT_POINTS)
    prose = [line for line in lines if not line.startswith("#")]
    if mount and not mount.text().strip() and not prose:
        return True
    return bool(prose) and all(_is_notice(line, bool(mount)) for line in prose)


def _is_notice(line: str, has_mount: bool) -> bool:
    if not _WAITING.search(line) or len(line) > _LONGEST_NOTICE:
        return False
    asks = re.search(
        r"enabl|disabl|activ|aktiv|requir|turn on|有効|启用|включ", line, re.IGNORECASE
    )
    if asks and "javascript" in line.lower():
        return True
    words = len(line.split())
    return words <= 2 or (words <= 6 and (has_mount or line.rstrip("* ").endswith(("...", "…"))))


def wrapped_text(tree: LexborHTMLParser, markdown: str) -> str:
    """The text document that the page shows in <pre> elements, if it shows little else."""
    if "```" not in markdown:
        return ""
    listings = tree.css("pre")
    if tree.css_first("pre pre, pre > code"):
        return ""
    texts = [listing.text() for listing in listings]
    size = sum(map(len, texts))
    if size < _LEAST_DOCUMENT or size < _LEAST_WRAPPED * len(_LINK_TARGET.sub("", markdown)):
        return ""
    return "\f".join(map(without_controls, "\n".join(texts).split("\f")))
