import pytest

from hivecrawl.core.fingerprint import content_hash

SITE = "https://example.org"


def hashed(markdown, url=f"{SITE}/page"):
    return content_hash(url, "Title", markdown)


@pytest.mark.parametrize(("one", "other"), [("/", "/index.html"), ("/a", "/a?v=p"), ("/a", "/b")])
def test_the_address_does_not_count(one, other):
    def at(path):
        return hashed(f"[top]({SITE}{path}#top) [home]({SITE}/index.html)", SITE + path)

    assert at(one) == at(other)


@pytest.mark.parametrize(
    "markdown",
    [
        "[a](https://example.org/a?id=1&utm_source={})",
        "[a](https://example.org/a;jsessionid={}#part)",
        "[a](https://example.org/a_(b)?access_token={} 'title')",
        "[a](https://example.org/a?Expires={0}&Policy={0}&Signature=0123456789abcdef{0})",
        "[a](<https://example.org/a?X-Amz-Signature={}>)",
        "`code` ![a](https://example.org/a.png?v={})",
        "[a]: https://example.org/a?csrf_token={}",
    ],
)
def test_rotating_parameters_do_not_count(markdown):
    assert hashed(markdown.format(111)) == hashed(markdown.format(222))


@pytest.mark.parametrize(
    "markdown",
    [
        "text {}",
        "[a](https://example.org/terms?policy={})",
        "[a](https://example.org/swap?token=ETH{})",
        "[a](https://example.org/groups?sig=net{})",
        "[a](https://example.org/book?1565924{})",
        "[a](https://example.org/log?time=1700000{})",
        "![a](https://example.org/photo.jpg?hash={})",
        "[a](https://example.org/{})",
        "[a](https://example.org/watch?v={})",
        "[a](https://example.org/topic?t={})",
        "[a](https://example.org/page#{})",
        "[a](https://example.org/page?p={}#top)",
        "[a](https://example.org/item?id=1700000{})",
        "Call https://example.org/a?token={}",
        "`[a](https://example.org/a?token={})`",
        "```\n\n<https://example.org/a?token={}>\n```",
    ],
)
def test_text_and_real_targets_count(markdown):
    assert hashed(markdown.format(111)) != hashed(markdown.format(222))


def test_the_title_counts():
    assert content_hash(SITE, "a", "bc") != content_hash(SITE, "ab", "c")
