"""The URLs of a srcset attribute, by the HTML standard's rules."""

import re

from hivecrawl.extraction.references.edits import Role, Visitor

# A URL runs to white space, so it may hold commas. One that ends in a comma has no descriptors.
_CANDIDATE = re.compile(
    r"(?P<url>[^ \t\n\f\r,](?:,*+[^ \t\n\f\r,])*+)(?P<descriptors>(?:[^,(]|\([^)]*+\)?)*+)"
)


def visit_srcset(srcset: str, visit: Visitor) -> str:
    def replace(found: re.Match[str]) -> str:
        url = visit(found["url"], Role.EMBED)
        if url != found["url"]:
            url = re.sub(r"^,|,$", "%2C", url).replace(" ", "%20")
        return url + found["descriptors"]

    return _CANDIDATE.sub(replace, srcset)
