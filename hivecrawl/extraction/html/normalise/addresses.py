"""Cloudflare masks whatever looks like an e-mail address, such as `package@1.2`."""

from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.core.text import one_line
from hivecrawl.extraction.html.normalise.edits import replace
from hivecrawl.extraction.html.normalise.finding import Classes, attribute

_MASKED = "[data-cfemail], a[href*='/cdn-cgi/l/email-protection#']"


def unmask_addresses(tree: LexborHTMLParser, classes: Classes) -> None:
    for node in classes.css(_MASKED):
        if text := _unmasked(attribute(node, "data-cfemail")):
            replace(node, text)
        elif address := _unmasked(attribute(node, "href").partition("#")[2]):
            node.attrs["href"] = f"mailto:{address}"
            if (label := node.first_child) and "protected]" in (label.text_content or ""):
                replace(label, unquote(address.partition("?")[0]))


def _unmasked(digits: str) -> str:
    """The first byte is the key to the others."""
    try:
        masked = bytes.fromhex(digits)
    except ValueError:
        return ""
    return one_line(bytes(byte ^ masked[0] for byte in masked[1:]).decode(errors="replace"))
