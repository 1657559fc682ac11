"""A field that cannot be edited is there to be read or copied."""

from selectolax.lexbor import LexborHTMLParser

from hivecrawl.extraction.html.normalise.edits import element, replace
from hivecrawl.extraction.html.normalise.finding import Classes, attribute, is_hidden

# Outside a table, a field of one line holds the page's own address, to be shared.
_READ_ONLY = "textarea[readonly]:not(.hidden, .d-none), td > input[readonly]"


def show_fields(tree: LexborHTMLParser, classes: Classes) -> None:
    for field in classes.css(_READ_ONLY):
        if is_hidden(field):
            continue
        if field.tag == "input":
            if attribute(field, "type").lower() in ("", "text", "url", "number"):
                replace(field, f" {attribute(field, 'value')} ")
        elif (text := field.text()).strip()[:1] not in ("", "<"):  # markup is for embedding
            replace(field, element(field, "pre", text, class_=attribute(field, "class")))
