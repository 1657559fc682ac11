"""The first rule that claims a page decides how it becomes a document."""

from dataclasses import replace

from hivecrawl.core.fingerprint import content_hash
from hivecrawl.core.pages import METADATA_KEYS, Document, Hop, Link, Page
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import WEB_SCHEMES, clean, resolve
from hivecrawl.profiles.rfc.parser import is_rfc, parse_rfc
from hivecrawl.profiles.rules import Profile, Rule, provided_rules

BUILT_IN_RULES = (
    Rule(Profile("rfc", None, "specification", parse_rfc), is_rfc),
    Rule(Profile("text"), lambda page: page.format != "html"),
    Rule(Profile("article", "html", "article"), lambda page: page.is_article),
    Rule(Profile("html", "html"), lambda page: True),
)
_UNKNOWN = dict.fromkeys(METADATA_KEYS)
_CITING_HOPS = (Hop.LINK, Hop.FRAME, Hop.NEXT_PAGE)
_CITED_SCHEMES = (*WEB_SCHEMES, "file://")


class ProviderError(Exception):
    """A rule from another package failed on a page."""


def apply_chain(page: Page, body: bytes) -> tuple[Profile, Page]:
    """The profile of the first rule that claims the page, and what its parser made of it."""
    if provided := provided_rules():  # they may read the body, and change what they are given
        page = replace(page, body=body, links=list(page.links), metadata=dict(page.metadata))
    for rule in provided:
        try:
            if rule.claims(page):
                return rule.profile, _checked(rule.profile.parser(page), page.url)
        except Exception as error:
            raise ProviderError(f"the profile {rule.profile.id!r} failed: {error!r}") from error
    profile = next(rule.profile for rule in BUILT_IN_RULES if rule.claims(page))
    return profile, profile.parser(page)


def _checked(parsed: object, url: str) -> Page:
    """A parser may give a link as its URL alone, also a relative one."""
    if not isinstance(parsed, Page):
        raise TypeError(f"its parser gave {type(parsed).__name__}, not a Page")
    given = ((x, Hop.LINK, True) if isinstance(x, str) else x for x in parsed.links)
    links = [Link(to, Hop(hop), flag) for href, hop, flag in given if (to := resolve(url, href))]
    return replace(parsed, url=url, links=links)


def make_document(page: Page) -> Document:
    return document_of(*apply_chain(page, page.body))


def document_of(profile: Profile, page: Page, known_hash: str = "") -> Document:
    """The document, but for what only a crawl knows: depth, referrer, status and time."""
    title = one_line(page.title)
    markdown = "" if page.markdown.isspace() else page.markdown
    return Document(
        url=page.url,
        title=title,
        markdown=markdown,
        profile=profile.id,
        format=profile.format or page.format,
        content_kind=profile.content_kind,
        content_type=page.content_type,
        content_hash=known_hash or content_hash(page.url, title, markdown),
        links=_cited(page),
        metadata=_UNKNOWN | {key: value for key, value in page.metadata.items() if value != ""},
        reason="" if markdown else page.reason or "no content",
    )


def _cited(page: Page) -> list[str]:
    urls = dict.fromkeys(
        clean(url)
        for url, hop, in_content in page.links
        if in_content is not False and hop in _CITING_HOPS and url.startswith(_CITED_SCHEMES)
    )
    urls.pop(clean(page.url), None)
    return list(urls)
