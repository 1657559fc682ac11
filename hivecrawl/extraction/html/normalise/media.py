"""Make plain HTML of pictures, players and embedded posts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hivecrawl.extraction.html.dom import (
    Classes,
    ancestors,
    append,
    attribute,
    element,
    is_hidden,
    remove,
    sibling,
    siblings,
)
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import HEADINGS, names
from hivecrawl.extraction.html.to_markdown.images import is_placeholder, source_of

_IMAGE_OBJECTS = "object[data][type^=image], object[data$='.svg']"

# Players
_BY_ID = {
    "youtube": "https://www.youtube.com/watch?v={}",
    "vimeo": "https://vimeo.com/{}",
    "dailymotion": "https://www.dailymotion.com/video/{}",
}
_FILES = ("video", "audio", "amp-video")
_PLAYERS = (
    "iframe, video, audio, embed, amp-iframe, amp-video, [videoid], [data-videoid],"
    " .youtube-player[data-id], .youtube[data-embed]"
)
_PLAYER_ADDRESS = lazy_pattern(
    r"(?:youtube(?:-nocookie)?|vimeo|dailymotion|videopress|wistia|loom|soundcloud|spotify|ted"
    r"|bandcamp|mixcloud|podbean|simplecast|buzzsprout|libsyn|acast|bilibili|rumble|vidyard)"
    r"\.(?:com|net)/|(?:megaphone|transistor|anchor)\.fm/|twitch\.tv/|brightcove\.net/"
    r"|//(?:player|embed)\.|/videos?/embed|/embed/video|\.(?:mp4|webm|mp3)$"
)
_PLAYS = re.compile(r"autoplay|picture-in-picture|encrypted-media")
_NO_PLAYER = lazy_pattern(
    r"doubleclick|googlesyndication|adsystem|adnxs|[/.]ads?[/.]|advert|[/.]maps?\b|captcha"
    r"|subscribe|/plugins/(?!video)|forms?\b|widget|chat",
    re.IGNORECASE,
)
_SOURCES = ("data-src", "data-lazy-src", "data-cookieblock-src", "data-cmplz-src", "src")
_OTHER_SCHEME = re.compile(r"(?!https?:)[^/?#:]*:", re.IGNORECASE)
_IDS = ("videoid", "data-videoid", "data-id", "data-embed")
_MARK, _FOR_NEXT = "data-player-link", "data-stands-for-next"
_LONGEST_TITLE = 150

# Embedded posts
_POST = re.compile(
    r"embed|social|tweet|twitter|instagram|tiktok|bluesky|mastodon|reddit|text-post-media|fb-",
    re.IGNORECASE,
)
_WRAPPERS = names("div figure aside section span center")
_TEXT = HEADINGS | {"p", "blockquote"}


def fill_pictures(tree: LexborHTMLParser, classes: Classes) -> None:
    """Give each <picture> an <img> with its real source."""
    for picture in classes.css("picture"):
        before = sibling(picture, forward=False)
        if before and before.tag == "img" and attribute(before, "aria-hidden") == "true":
            remove(before)  # a blurred preview
        image = picture.css_first("img")
        shown = source_of(image.attributes) if image else None
        if shown and not is_placeholder(shown):
            continue
        sources = [node for node in picture.iter() if node.tag == "source"]
        sources.sort(key=lambda node: bool(re.search("dark|max-width", attribute(node, "media"))))
        if address := next(filter(None, (source_of(node.attributes) for node in sources)), None):
            if image is None:
                append(picture, image := element(picture, "img"))
            image.attrs["data-src"] = address


def show_objects(tree: LexborHTMLParser, classes: Classes) -> None:
    """Add an <img> to each <object> that shows one. Its content stays, as it may be a source."""
    for node in classes.css(_IMAGE_OBJECTS):
        if not is_hidden(node) and all(child.tag != "img" for child in node.iter()):
            alt, source = attribute(node, "aria-label", "title"), attribute(node, "data")
            node.insert_child(element(node, "img", src=source, alt=alt), move=True)


def mark_players(tree: LexborHTMLParser, classes: Classes) -> None:
    """Mark each player with an <iframe>, which is kept or dropped with the text nearby."""
    for node in classes.css(_PLAYERS):
        if not (address := _address(node)) or attribute(node, "width", "height") in ("0", "1"):
            continue
        title = attribute(node, "title", "videotitle", "aria-label", "playlabel", "data-title")
        is_audio = re.search(
            "audio|soundcloud|spotify|podcast|music|[.]fm/", f"{node.tag} {address}"
        )
        frame = node
        if node.tag != "iframe":
            frame = element(node, "iframe", **{_FOR_NEXT: ""})
            node.insert_before(frame, move=True)
        frame.attrs[_MARK] = address
        frame.attrs["title"] = title[:_LONGEST_TITLE] or ("Audio" if is_audio else "Video")


@contextmanager
def players_as_links(tree: LexborHTMLParser, skipped: set[int]) -> Iterator[None]:
    """Put a link before each kept player while the Markdown is written.

    The links go again afterwards, so that the crawl is not sent to fetch films.
    """
    made, last = [], ""
    for frame in (node for node in tree.tags("iframe") if _MARK in node.attrs):
        player = frame.next if _FOR_NEXT in frame.attrs and frame.next else frame
        is_dropped = frame.mem_id in skipped or player.mem_id in skipped
        address = attribute(frame, _MARK)
        is_fallback = address == last and frame.parent and frame.parent.tag == "noscript"
        if not is_dropped and not is_fallback:
            link = element(frame, "a", attribute(frame, "title"), href=address)
            made.append(element(frame, "span", " ", link, " "))
            frame.insert_before(made[-1], move=True)
            last = address
    try:
        yield
    finally:
        for node in made:
            remove(node)


def _address(node: LexborNode) -> str:
    if node.tag not in (*_FILES, "iframe", "amp-iframe", "embed"):  # <lite-youtube>, <amp-vimeo>
        kind, name = f"{node.tag} {attribute(node, 'class')}", attribute(node, *_IDS)
        page = next((page for site, page in _BY_ID.items() if site in kind), "")
        return page.format(quote(name, safe="")) if name and not node.css_first("iframe") else ""
    address = attribute(node, *_SOURCES)
    if node.tag in _FILES:
        sources = (attribute(child, *_SOURCES) for child in node.iter() if child.tag == "source")
        address = "" if _is_backdrop(node) else address or next(filter(None, sources), "")
    elif not _is_player(node, address[:300].partition("?")[0]):
        return ""
    return "" if _OTHER_SCHEME.match(address) else address


def _is_backdrop(video: LexborNode) -> bool:
    """Whether a film plays by itself as an ornament, and is no figure of the text."""
    if "controls" in video.attrs or "autoplay" not in video.attrs:
        return False
    return not any(n and n.tag in ("figure", "p") for n in (video.parent, sibling(video, False)))


def _is_player(frame: LexborNode, address: str) -> bool:
    if _NO_PLAYER.search(address) or "background=1" in attribute(frame, *_SOURCES):
        return False
    plays = "allowfullscreen" in frame.attrs or _PLAYS.search(attribute(frame, "allow"))
    return bool(plays or _PLAYER_ADDRESS.search(address))


def lift_quoted_posts(tree: LexborHTMLParser) -> None:
    """Move a quoted post out of its wrappers, which are named like sharing buttons."""
    for post in tree.tags("blockquote"):
        path = [post]
        for above in ancestors(post, 5):
            if above.tag not in _WRAPPERS or is_hidden(above) or _stands_in_text(path[-1]):
                break
            path.append(above)
        is_post = any(_POST.search(attribute(node, "class")) for node in path)
        if is_post and len(path) > 1 and _stands_in_text(path[-1]):
            path[-1].insert_before(post, move=True)


def _stands_in_text(node: LexborNode) -> bool:
    return any(other.tag in _TEXT for side in (False, True) for other in siblings(node, side))
