"""What a worker does with one body."""

import hashlib
from typing import NamedTuple

from hivecrawl.core import limits
from hivecrawl.core.compression import MAGIC, TooLargeError, gunzip
from hivecrawl.core.errors import UnreadableError
from hivecrawl.core.fingerprint import content_hash
from hivecrawl.core.ocr import ocr_seconds
from hivecrawl.core.omissions import OmissionReport
from hivecrawl.core.pages import ExtractOptions, Format, Hop, Link, Page
from hivecrawl.core.policy.actions import is_embedded
from hivecrawl.core.policy.attachments import ATTACHMENTS
from hivecrawl.core.policy.http_rules import expects_list
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.site_template import Template
from hivecrawl.core.text import one_line
from hivecrawl.core.urls.parts import page_address
from hivecrawl.extraction.readers import format_of, read_page, reader_for, reading_seconds
from hivecrawl.extraction.text.lastmods import lastmods_in
from hivecrawl.extraction.text.lists import is_llms_txt, is_named_as_list, read_list

NEEDS_MORE_MEMORY = "it needs more memory than a worker has"
_QUICK_BYTES = 128 * 1024


class Job(NamedTuple):
    body: bytes
    url: str
    content_type: str | None
    extract_options: ExtractOptions
    hops: str
    assets: bool
    keeps_fragments: bool = False  # if the crawl drops them, they need not cross the pipe
    attachments: bool = False

    @property
    def attachment(self) -> Format | None:
        """Its format, if it is to be read as an attachment."""
        is_read = self.attachments and not is_embedded(self.hops)
        reader = reader_for(self.url, self.content_type, self.body) if is_read else None
        return reader.format if reader and reader.format in ATTACHMENTS else None

    @property
    def digest(self) -> str:
        """Two jobs for one URL that have the same digest give the same page."""
        by_hops = (expects_list(self.hops), Hop.LIST in self.hops, is_embedded(self.hops))
        manner = self._replace(body=b"", hops="")
        digest = hashlib.sha256(repr((manner, by_hops)).encode(errors="surrogatepass"))
        digest.update(self.body)
        return digest.hexdigest()

    @property
    def size(self) -> int:
        return len(self.body)

    @property
    def seconds(self) -> float:
        has_ocr = self.extract_options.ocr != "off" and self.attachment == "pdf"
        return reading_seconds(*self[:3]) + (ocr_seconds(self.body) if has_ocr else 0)

    @property
    def is_quick(self) -> bool:
        return self.size <= _QUICK_BYTES and "html" in (self.content_type or "")


class ExplainJob(NamedTuple):
    """An HTML page, to tell what its document left out."""

    body: bytes
    url: str
    content_type: str | None
    extract_options: ExtractOptions
    markdown: str  # of the document
    template: Template | None = None

    @property
    def size(self) -> int:
        return 2 * len(self.body)  # its tree is held twice

    @property
    def seconds(self) -> float:
        return 2 * reading_seconds(*self[:3])


class JobBatch(NamedTuple):
    """Quick jobs in one message. It gets little time, as its pages can still be read alone."""

    jobs: list[Job]
    seconds: float = 5

    @property
    def size(self) -> int:
        return max(job.size for job in self.jobs)


Task = Job | ExplainJob


def do(task: Task) -> object:
    return explain(task) if isinstance(task, ExplainJob) else run(task)


def explain(job: ExplainJob) -> OmissionReport | Reason | None:
    """None if this reading does not give the document, and so would explain another."""
    from hivecrawl.extraction.html.explain.omissions import explain_html

    try:
        page, report = explain_html(*job[:4], job.template)
    except (UnreadableError, MemoryError) as error:
        return Reason(Cause.UNREADABLE, str(error) or NEEDS_MORE_MEMORY)
    return report if page.markdown and page.markdown in job.markdown else None


def run(job: Job) -> Page | Reason:
    """Any exception that leaves here is a bug."""
    try:
        page = _as_list(job) or _as_page(job)
    except TooLargeError:
        limit = limits.SITEMAP_BYTES // limits.MIB
        return Reason(Cause.TOO_LARGE, f"unpacked, it is over the limit of {limit} MiB")
    except (UnreadableError, MemoryError) as error:
        return Reason(Cause.UNREADABLE, str(error) or NEEDS_MORE_MEMORY)
    if not job.keeps_fragments:
        whole_pages = {(page_address(url), hop, flag): None for url, hop, flag in page.links}
        page.links = list(map(Link._make, whole_pages))
    if len({link.url for link in page.links}) > limits.LINKS_ON_A_PAGE:
        return Reason(Cause.UNREADABLE, f"it has more than {limits.LINKS_ON_A_PAGE:,} links")
    if page.markdown:  # here, so that a stored reading has it, and the event loop is spared
        page.content_hash = content_hash(page.url, one_line(page.title), page.markdown)
    return page


def _as_list(job: Job) -> Page | None:
    body, url, content_type = job.body, job.url, job.content_type
    if job.attachment and not format_of(url, content_type, body) and Hop.LIST not in job.hops:
        return None  # a table of URLs is no sitemap, unless it is served as plain text
    links = None
    if is_llms_txt(url, content_type, body):
        # Reached by an ordinary link, it must not bring in a whole site at no depth.
        hop = Hop.LISTED if expects_list(job.hops) else Hop.LINK
        links = [Link(link.url, hop, True) for link in read_page(*job[:3], ExtractOptions()).links]
    elif expects_list(job.hops):
        if body.startswith(MAGIC) and not (job.assets and Hop.LIST not in job.hops):
            body, content_type = gunzip(body, limits.SITEMAP_BYTES), None
        links = read_list(body, url, content_type)
        if links is None and Hop.LIST in job.hops:
            raise UnreadableError("it is neither a sitemap nor a feed")
    elif is_named_as_list(url) and not job.assets:
        named = read_list(body, url, content_type)
        links = named and [Link(n.url, Hop.LINK, True) for n in named if n.hop == Hop.LISTED]
    if links is None:
        return None
    return Page(url, "text", links=links, lastmods=lastmods_in(body, url), kind="list")


def _as_page(job: Job) -> Page:
    if is_embedded(job.hops):
        page = Page(job.url, "text", job.content_type, kind="asset")
        if format_of(job.url, job.content_type, job.body) == "html":  # a login may answer for it
            found = read_page(*job[:3], ExtractOptions())
            page.stands_in, page.reason = found.stands_in, found.reason
    else:
        page = read_page(*job[:3], job.extract_options, job.attachments, openapi_too=not job.assets)
    if job.assets:
        from hivecrawl.extraction.references.embeds import find_embeds  # only a mirror needs it

        page.links += find_embeds(*job[:3], with_links=page.kind == "asset")
    return page
