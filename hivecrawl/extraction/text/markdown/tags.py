"""Which raw HTML may stay in a Markdown file."""

import html
import re

TAG = re.compile(
    r"<(?P<slash>/?)(?P<name>[A-Za-z][A-Za-z0-9-]*+)"
    r"""(?P<attributes>(?:[\s/]++[\w:.@-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?+)*+)"""
    r"[\s/]*+>"
)
_ATTRIBUTE = re.compile(r"""([\w:.@-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")

INERT = re.compile(
    r"a|abbr|b|blockquote|br|caption|center|cite|code|dd|del|details|dfn|div|dl|dt|em|figcaption"
    r"|figure|h[1-6]|hr|i|ins|kbd|li|mark|ol|p|pre|q|rp|rt|ruby|s|samp|section|small|span|strike"
    r"|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul|var|wbr"
)
# Elements whose content is not for reading either.
OPAQUE = frozenset(("script", "style", "iframe", "object", "svg", "template", "applet", "noscript"))
_WRAPPERS = re.compile(r"picture|video|audio|font|form|button")
_OTHER_HTML = re.compile(
    r"address|area|article|aside|base|bd[io]|big|body|canvas|col|colgroup|data|datalist|dialog"
    r"|embed|fieldset|footer|frame|frameset|head|header|hgroup|html|img|input|label|legend|link"
    r"|main|map|marquee|math|menu|meta|meter|nav|nobr|optgroup|option|output|param|progress|select"
    r"|slot|source|textarea|time|title|track"
)
_INERT_ATTRIBUTE = re.compile(r"align|colspan|rowspan|id|name|open|start|title|lang|dir|class|href")


def is_markup(tag: re.Match[str]) -> bool:
    """Whether a tag that is not inert is HTML's own. Any other may hold what the author says.

    Bare, most of HTML's names also serve as placeholders: `git show <object>`.
    """
    name = tag["name"].lower()
    is_bare = not tag["slash"] and "=" not in tag["attributes"]
    is_html = name in OPAQUE or _OTHER_HTML.fullmatch(name)
    return bool(_WRAPPERS.fullmatch(name) or (is_html and not is_bare))


def attributes_of(tag: re.Match[str]) -> dict[str, str | None]:
    attributes: dict[str, str | None] = {}
    for found in _ATTRIBUTE.finditer(tag["attributes"]):
        value = next((value for value in found.groups()[1:] if value is not None), None)
        # Python refuses to convert a number of thousands of digits.
        decoded = value and html.unescape(re.sub(r"&#\d{100,}", "", value))
        attributes.setdefault(found[1].lower(), decoded)
    return attributes


def inert_tag(tag: re.Match[str], attributes: dict[str, str | None]) -> str:
    """The tag written anew, so that a browser cannot read it otherwise than it was read here."""
    kept = "".join(
        f" {name}" if value is None else f' {name}="{_quoted(value)}"'
        for name, value in attributes.items()
        if _INERT_ATTRIBUTE.fullmatch(name) and not tag["slash"]
    )
    ending = "" if tag["slash"] else next((e for e in (" /", "/") if tag[0].endswith(f"{e}>")), "")
    return f"<{tag['slash']}{tag['name']}{kept}{ending}>"


def _quoted(value: str) -> str:
    flat = re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", value)
    return re.sub(r"[`|\]]", lambda found: f"&#{ord(found[0])};", html.escape(flat))
