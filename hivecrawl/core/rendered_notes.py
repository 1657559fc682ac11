"""What the browser has to tell of a page, as the names of <meta> tags in its rendering.

They are stored with the page, so that a later reading of it comes to the same record.
"""

RENDERED = "hivecrawl-rendered"
INCOMPLETE = "hivecrawl-incomplete"  # why the page has more than was read
SCRIPT_ERROR = "hivecrawl-script-error"  # the first, on a page with little text
ROUTE_HEADING = "hivecrawl-heading"  # a script wrote this heading, and left the title as it was


def why_empty(meta: dict[str, str]) -> str:
    error = meta.get(SCRIPT_ERROR)
    return "it is empty even after its scripts ran" + (f"; one failed: {error}" if error else "")
