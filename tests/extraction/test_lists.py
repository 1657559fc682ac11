"""Sitemaps and feeds as templates write them."""

import pytest

from hivecrawl.extraction.text.lists import read_list

SITE = "http://a.org"
LATER = f"{SITE}/b?x=1&amp;y=2"
FAULTS = [
    "Caf&eacute;",
    "&nosuch; & &#; &#0; &#x1F; &#xD800; &#99999999;",
    "a\x0bb\x00\uffff",
    "1 < 2",
    "a<br>b",
    "a</b></i></u>",
    "<i:x a=1 a=2/>",
    '<![CDATA[a[0] & <meta charset="koi8-r">]]>',
]


def listed(body, content_type="application/xml"):
    body = body if isinstance(body, bytes) else body.encode()
    return [link.url.removeprefix(SITE) for link in read_list(body, f"{SITE}/l", content_type)]


def sitemap(*urls, note=""):
    entries = "".join(f"<url><loc>{url}</loc><title>{note}</title></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def rss(*urls, note=""):
    items = "".join(f"<item><link>{url}</link><title>{note}</title></item>" for url in urls)
    return f'<rss version="2.0"><channel>{items}</channel></rss>'


def atom(*urls, note=""):
    entries = "".join(f'<entry><link href="{url}"/><title>{note}</title></entry>' for url in urls)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


@pytest.mark.parametrize("kind", [sitemap, rss, atom])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_changes_no_url(kind, fault):
    body = kind(f"{SITE}/é", LATER, f"{SITE}/c?a=1&copy=2&b", f"{SITE}/caf&eacute;", note=fault)
    assert listed(body) == ["/%C3%A9", "/b?x=1&y=2", "/c?a=1&copy=2&b", "/caf%C3%A9"]


@pytest.mark.parametrize("kind", [sitemap, rss, atom])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "windows-1251"])
def test_encodings(kind, encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    body = (declaration + kind(f"{SITE}/я?a&b", LATER)).encode(encoding)
    assert listed(body) == ["/%D1%8F?a&b", "/b?x=1&y=2"]


def test_a_fault_in_every_entry_does_not_add_up():
    assert listed(sitemap(*[LATER] * 400, note="<br><br>")) == ["/b?x=1&y=2"] * 400


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        (sitemap("<![CDATA[/a?b[]=1&c=2&amp;]]>"), ["/a?b[]=1&c=2&amp;"]),
        ("<urlset><!-- <url><loc>/x</loc></url> --><url><loc>/a</loc></url></urlset>", ["/a"]),
        ("<urlset><url><i:image><i:loc>/x</i:loc></i:image><loc>/a</loc></url></urlset>", ["/a"]),
        ('<urlset><url><image xmlns="i"><loc>/x</loc></image><loc>/a</loc></url></urlset>', ["/a"]),
        ('<s:urlset xmlns:s="s"><s:url><s:loc>/a</s:loc></s:url></s:urlset>', ["/a"]),
        ("<urlset><url><loc>/a</loc></url><url><loc>/cut-sho", ["/a"]),
        (sitemap("/a") + sitemap("/b"), ["/a", "/b"]),
        (sitemap(), []),
    ],
)
def test_only_an_entrys_own_whole_location_counts(body, paths):
    assert listed(body) == paths


def test_a_servers_default_charset_does_not_garble_a_sitemap():
    assert listed(sitemap("/é"), "text/xml; charset=iso-8859-1") == ["/%C3%A9"]
