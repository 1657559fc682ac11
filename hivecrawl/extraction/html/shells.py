"""Pages whose HTML is only a shell: around a script, or around a text document."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.core.text import without_controls

_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #main-app,"
    " app-root, [ng-app], [ng-view], [data-reactroot], #swagger-ui, redoc"
)
_WAITING = re.compile(
    r"loading|please wait|wird geladen|chargement|cargando|carregando|caricamento"
    r"|загрузка|加载|読み込み|로딩",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(?:please|need to|must|bitte|veuillez).*(?:enabl|activ|aktiv|turn on)|^\W*enable javascript"
    r"|(?:requires?|(?:n['’]t|not)\b.*without) javascript"
    r"|javascript is (?:required|disabled)|有効に|启用|включите",
    re.IGNORECASE,
)
_SCRIPTS = "script:not([type]), script[type*=javascript], script[type=module]"
_LINK_TARGET = re.compile(r"(?:!\[[^\[\]]*+)?\]\([^()\s]*+\)")
_LONGEST_SHELL = 1500  # characters of Markdown
_LONGEST_NOTICE = 250
_CODE_BLOCKS = "pre pre, pre > code, .highlight > pre, pre.programlisting, pre.synopsis"
_MOST_AROUND = 0.25  # other content, as a share of the wrapped text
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
    said = prose or lines
    return all(_is_notice(line, bool(mount)) for line in said)


def has_mount_point(roots: list[LexborNode]) -> bool:
    """Whether any of them is, or holds, an empty place for a script's content."""
    return any(not node.text().strip() for root in roots for node in root.css(_MOUNT_POINTS))


def waiting_notices(tree: LexborHTMLParser) -> list[LexborNode]:
    """The places where a script will put the content, if they only ask to wait for it."""
    mounts = tree.css(_MOUNT_POINTS)[:3]
    return [node for node in mounts if _is_notice(node.text().strip(), has_mount=True)]


def _is_notice(line: str, has_mount: bool) -> bool:
    if "javascript" in line.lower():
        return len(line) <= _LONGEST_NOTICE and bool(_ASKS.search(line))
    if not _WAITING.search(line):
        return False
    other_words = re.findall(r"\w+", _WAITING.sub("", line))
    trails_off = line.rstrip("* ").endswith(("...", "…"))
    return not other_words or (len(other_words) <= 5 and (has_mount or trails_off))


def wrapped_text(tree: LexborHTMLParser, markdown: str) -> str:
    """The text document that the page shows in <pre> elements, if it shows little else."""
    pieces = markdown.split("```")
    fenced, around = sum(map(len, pieces[1::2])), "".join(pieces[::2])
    if fenced < _LEAST_DOCUMENT or fenced < len(around):
        return ""
    if len(_LINK_TARGET.sub("", around)) > _MOST_AROUND * fenced or tree.css_first(_CODE_BLOCKS):
        return ""
    texts = [block.text() for block in tree.css("pre")]
    return "\f".join(map(without_controls, "\n".join(texts).split("\f")))
