"""The first rule that claims a page decides how it becomes a document."""

from hivecrawl.core.fingerprint import content_hash
from hivecrawl.core.pages import METADATA_KEYS, Document, Hop, Page
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import WEB_SCHEMES, clean
from hivecrawl.profiles.provided import provided_rules
from hivecrawl.profiles.rfc.parser import is_rfc, parse_rfc
from hivecrawl.profiles.rules import Profile, Rule

BUILT_IN_RULES = (
    Rule(Profile("rfc", None, "specification", parse_rfc), is_rfc),
    Rule(Profile("text"), lambda page: page.format != "html"),
    Rule(Profile("article", "html", "article"), lambda page: page.is_article),
    Rule(Profile("html", "html"), lambda page: True),
)
_UNKNOWN = dict.fromkeys(METADATA_KEYS)
_CITING_HOPS = (Hop.LINK, Hop.FRAME, Hop.NEXT_PAGE)
_CITED_SCHEMES = (*WEB_SCHEMES, "file://")


def choose_profile(page: Page) -> Profile:
    rules = (*provided_rules(), *BUILT_IN_RULES)
    return next(rule.profile for rule in rules if rule.claims(page))


def make_document(page: Page) -> Document:
    """The document, but for what only a crawl knows: depth, referrer, status and time."""
    profile = choose_profile(page)
    parsed = profile.parser(page)
    if not isinstance(parsed, Page):
        raise TypeError(f"the parser of {profile.id!r} gave {type(parsed).__name__}, not a Page")
    title = one_line(parsed.title)
    markdown = "" if parsed.markdown.isspace() else parsed.markdown
    return Document(
        url=page.url,
        title=title,
        markdown=markdown,
        profile=profile.id,
        format=profile.format or page.format,
        content_kind=profile.content_kind,
        content_type=page.content_type,
        content_hash=content_hash(page.url, title, markdown),
        links=_cited(parsed),
        metadata=_UNKNOWN | {key: value for key, value in parsed.metadata.items() if value != ""},
        reason="" if markdown else parsed.reason or "no content",
    )


def _cited(page: Page) -> list[str]:
    urls = dict.fromkeys(
        clean(url)
        for url, hop, in_content in page.links
        if in_content is not False and hop in _CITING_HOPS and url.startswith(_CITED_SCHEMES)
    )
    urls.pop(clean(page.url), None)
    return list(urls)
