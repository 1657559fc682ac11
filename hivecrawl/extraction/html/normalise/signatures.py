"""An API signature becomes code, so that it can be found as it is written."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.normalise.edits import remove, wrap_children
from hivecrawl.extraction.html.normalise.finding import Classes, unique
from hivecrawl.extraction.html.tags import SIGNATURE

_SIGNATURES = ", ".join(
    [
        "dt.sig, dt > .descname",  # Sphinx
        "dl.py > dt[id], dl.function > dt[id], dl.method > dt[id]",
        "dt.def-line, dt.deffn, dt.deftypefn, dt.defun, dt.defvr, dt.deftp",  # Texinfo
        ".code-header:is(h3, h4)",  # rustdoc
        "div.member-signature, div.type-signature",  # Javadoc
        "div.memproto",  # Doxygen
        ".tsd-signature",  # TypeDoc
        "div.attr:is(.function, .class, .variable)",  # pdoc
        ".signature:is(h1, h2, h3, h4, p), h4.name",  # ExDoc, YARD, JSDoc
        "div.method-heading",  # RDoc
        ".doc-heading > .doc-object-name",  # mkdocstrings
        "td.singlecolumn dt > a[name]",  # pydoc
        ".top > p.src, .subs td.src, .subs > p.src",  # Haddock
        "section.multi-line-signature",  # dartdoc
    ]
)
_CONTROLS = ".method-heading > .method-click-advice, .src > a.selflink, .top .src > a.link"
_CALL = re.compile(r"\w\(|⇒")


def signatures_as_code(tree: LexborHTMLParser, classes: Classes) -> None:
    found = [node.parent if _is_part(node) else node for node in classes.css(_SIGNATURES)]
    for control in classes.css(_CONTROLS) if found else ():
        remove(control)
    for node in unique(filter(None, found)):
        if _is_signature(node):
            wrap_children(node, "code").attrs[SIGNATURE] = _id_of(node)


def _is_part(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "dt"


def _is_signature(node: LexborNode) -> bool:
    """Any site may call a person's name or a letter's last line so."""
    if node.css_first("pre"):
        return False
    classes = (node.attributes.get("class") or "").split()
    if "name" in classes:
        return node.css_first(".signature, .type-signature") is not None
    return "signature" not in classes or bool(_CALL.search(node.text()))


def _id_of(node: LexborNode) -> str:
    """Its own, one within it, or that of the entry which it opens."""
    inner = node.css_first("[id]")
    parent = node.parent
    outer = parent.id if parent is not None and node.tag != "dt" else None
    return (inner.id if inner is not None else outer) or ""
