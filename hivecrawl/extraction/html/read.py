"""Read an HTML page into a Page."""

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from hivecrawl.core import rendered_notes
from hivecrawl.core.pages import ExtractOptions, Hop, Link, Page
from hivecrawl.extraction.html import shells
from hivecrawl.extraction.html.declared import read_declared
from hivecrawl.extraction.html.edges import Edges, find_edges
from hivecrawl.extraction.html.editions import find_alternates, find_views
from hivecrawl.extraction.html.empty_pages import emptiness_sign
from hivecrawl.extraction.html.link_labels import tool_labels
from hivecrawl.extraction.html.links import find_links, resolver
from hivecrawl.extraction.html.listings import listing_sign
from hivecrawl.extraction.html.load_more import unfollowed_load_more
from hivecrawl.extraction.html.metadata.fields import page_facts
from hivecrawl.extraction.html.metadata.titles import read_heading
from hivecrawl.extraction.html.normalise.media import players_as_links
from hivecrawl.extraction.html.normalise.steps import normalise
from hivecrawl.extraction.html.parse import check_size, parse
from hivecrawl.extraction.html.scripted_links import control_links, has_scripted_menu
from hivecrawl.extraction.html.select.selection import select
from hivecrawl.extraction.html.select.user_selectors import Named
from hivecrawl.extraction.html.soft_errors.detection import soft_error
from hivecrawl.extraction.html.to_markdown.writer import Rendering, to_markdown


def read_html(body: bytes, url: str, content_type: str | None, options: ExtractOptions) -> Page:
    """Read a page. Raises ValueError if a selector of `options` is not valid CSS."""
    return Reading(body, url, content_type, options).page()


class Reading:
    """A page that is parsed and has its content selected. `page` writes the result."""

    def __init__(
        self, body: bytes, url: str, content_type: str | None, options: ExtractOptions
    ) -> None:
        check_size(body)
        self._body, self._url, self._content_type, self._options = body, url, content_type, options
        encoding, text = html_to_unicode(content_type, body, url=url)
        self.tree = tree = parse(text, content_type)
        self.note_served(tree, text)
        self.declared, named = read_declared(tree), Named(tree, options)
        self._absolute = resolver(url, self.declared.base, encoding)
        self._alternates = find_alternates(tree, self._absolute) if options.in_manual else []
        self._views = find_views(tree, self.declared, self._absolute) if options.in_manual else []
        classes = normalise(tree, self.declared)
        self._title, headline = read_heading(classes, url, self.declared)
        self._facts, byline_nodes = page_facts(
            tree, classes, url, self.declared, self._absolute, headline
        )
        self._is_named = bool(named.content())
        self.selection = select(tree, text, self.declared, options, named, classes, url)
        self.byline_nodes = set() if self._is_named or self.selection.is_thread else byline_nodes
        self.named, self.classes = named, classes
        self.edges = Edges([], [])

    def note_served(self, tree: LexborHTMLParser, text: str) -> None:
        """For a subclass that needs the tree before it is changed."""

    def page(self) -> Page:
        page = self._plain_page()
        if self._options.tells_listings:
            platform, is_thread = self.declared.platform, self.selection.is_thread
            page.platform = platform.name if platform else ""
            page.listing = listing_sign(self.tree, page, self.declared, is_thread)
            page.emptiness = emptiness_sign(self.tree, page.url, page.markdown)
            page.tool_labels = tool_labels(self.tree, page, self._absolute)
        if self._options.tells_listings or self._options.in_manual:
            page.links += control_links(self.tree, self._url, self._absolute)
            page.has_scripted_menu = has_scripted_menu(self.tree, page)
        if self._options.finds_edges and page.is_guessed:
            self._mark_edges(page)
        return page

    def _plain_page(self) -> Page:
        tree, url, declared = self.tree, self._url, self.declared
        content = self._written()
        page = Page(url, "html", self._content_type, title=self._title)
        page.links = self._links(content)
        page.metadata = self._facts | {"anchors": content.anchors}
        page.robots_tags = declared.robots_tags
        page.alternates, page.views = self._alternates, self._views
        page.is_article = declared.is_article
        page.needs_scripts = shells.needs_scripts(tree, content.markdown)
        by_selector = "" if content.markdown else self.named.why_empty()
        if by_selector and page.needs_scripts and not shells.has_mount_point(self.selection.roots):
            unselected = self._options._replace(content_selector=None, drop_selector=None)
            whole = read_html(self._body, url, self._content_type, unselected)
            page.needs_scripts = whole.needs_scripts
        is_judged = not (self._is_named or (page.links and page.links[0].hop == Hop.REDIRECT))
        found = is_judged and soft_error(tree, url, declared, content.markdown, page.needs_scripts)
        is_rendered = rendered_notes.RENDERED in declared.meta
        if found:
            page.stands_in, page.reason, page.needs_scripts = found.cause.value, found.detail, False
        elif page.needs_scripts and is_rendered:
            page.needs_scripts, page.reason = False, rendered_notes.why_empty(declared.meta)
        elif page.needs_scripts:
            page.reason = "the page is empty until its scripts run"
            if self._options.content_selector and not self._is_named:
                page.reason = f"content_selector matched nothing, and {page.reason}"
        elif by_selector:
            page.reason = by_selector
        elif not content.markdown:
            page.reason = "the page has no content" if tree.body else "the page holds only frames"
        else:
            page.markdown = content.markdown
            page.plain_text = shells.wrapped_text(tree, content.markdown)
            page.is_guessed = self.selection.is_guessed and not page.plain_text
            noted = declared.meta.get(rendered_notes.INCOMPLETE)
            if why := noted if is_rendered else unfollowed_load_more(self.classes, page):
                page.metadata["incomplete"] = why
        return page

    def _mark_edges(self, page: Page) -> None:
        assert self.selection.verdicts
        left_out = self.selection.skipped | self.byline_nodes

        def write(node: LexborNode) -> str:
            if node.mem_id in left_out:
                return ""
            return to_markdown([node], left_out, self._absolute, self.classes.css).markdown

        self.edges = find_edges(self.tree, self.selection.verdicts, page.markdown, write)
        page.above, page.below = ([edge.markdown for edge in side] for side in self.edges)

    def _written(self) -> Rendering:
        skipped = self.selection.skipped
        with players_as_links(self.tree, skipped):
            left_out = skipped | self.byline_nodes
            return to_markdown(self.selection.roots, left_out, self._absolute, self.classes.css)

    def _links(self, content: Rendering) -> list[Link]:
        page = (self.tree, self._url, self.declared, self._absolute)
        return find_links(*page, content.link_ids, content.markdown, self._options.only_cited)
