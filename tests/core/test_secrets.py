import random
import string

import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy.account_keys import without_account_keys
from hivecrawl.core.policy.trust import Tokens, Trust
from hivecrawl.core.urls.secrets import ACCOUNT_KEY, Mask, hide, is_secret
from hivecrawl.core.urls.seeds import make_seed, without_secret

SECRET = """access_token=a accessToken=a api-key=1 private_token=x password=admin
X-Plex-Token=madeup12 token=MySecretValue token=Summer2024 access_token=ERC20Burnable
client_secret=s token=madeup123 key=9f8a7c6e5d4b3a21 key=AIzaMadeUp-x7Qk2LmN0pRs sig=c2ln%2Bbg%3D%3D
X-Amz-Date=20260101&X-Amz-Credential=AK%2F1&X-Amz-Signature=ab12 sv=2024&se=2027&sig=madeup123"""
PLAIN = """key=PROJ-12 key=PROJ-123456 key=release-notes-2024 key=GettingStartedWithPython token=ETH
key=knuth1984texbook page_token=a1b2c3d4e5 q=password password= expires=2027 author=madeup123
token=hivecrawl-secret-2 token=ERC20Burnable token=IERC721Receiver token=WrappedBitcoin
token=0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"""


@pytest.mark.parametrize("query", SECRET.split())
def test_a_secret_parameter_is_only_for_the_request(query):
    typed = f"https://a.org/?a=1&{query}&b=2"
    assert make_seed(typed).url == without_secret(typed) == "https://a.org/?a=1&b=2"
    assert make_seed(typed).with_tokens == typed


@pytest.mark.parametrize("query", PLAIN.split())
def test_another_parameter_stays(query):
    typed = f"https://a.org/?{query}"
    assert make_seed(typed).url == without_secret(typed) == typed


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("a.org/?key={1-9}", "a.org/?key={1-9}"),
        ("a.org/{1-9}?api_key=x&p={1|2}", "a.org/{1-9}?p={1|2}"),
        ("a.org/?token={madeup123|madeup456}", "a.org/"),
        ("a.org/{a?api_key=x|b}", "a.org/{a|b}"),
        ("me:pw@a.org/?api_key=1|x&password=y", "a.org/"),
        ("a.org/#access_token=x", "a.org/"),
    ],
)
def test_a_template_is_shown_without_secrets(typed, shown):
    assert without_secret(typed) == shown


@pytest.mark.parametrize("start", ["ftp://a.org/", "http://[bad/", "nonsense"])
def test_an_error_shows_no_token(start):
    with pytest.raises(OptionError) as caught:
        make_seed(f"{start}?api_key=madeup123")
    assert "madeup" not in str(caught.value)


@pytest.mark.parametrize(
    "echo",
    ["ab/c+d&=", "ab%2Fc%2Bd%26%3D", "ab%252fc%20d%26=", r"ab\/c+d\u0026=", "ab&#x2F;c d&amp;="],
)
def test_an_echo_is_found_however_it_is_escaped(echo):
    assert hide(f"<{echo}>".encode(), [Mask("sig=", "ab/c+d&=", "X")]) == b"<X>"


def test_a_secret_that_is_a_word_is_hidden_only_as_a_parameter():
    masks = [Mask("password=", "admin", "X")]
    assert hide(b"the admin: ?password=admin", masks) == b"the admin: ?password=X"


def test_a_token_is_put_back_only_within_its_origin():
    tokens = Tokens()
    tokens.add(make_seed("https://a.org/?api_key=a%2Fb"))
    own, other = (f"https://{host}/x?k=hivecrawl-secret-1" for host in ("a.org", "b.net"))
    assert tokens.restored(own, "https://a.org/") == "https://a.org/x?k=a%2Fb"
    assert tokens.restored(own, "https://b.net/") == "https://a.org/x"
    assert tokens.restored(other, "https://a.org/") == "https://b.net/x"


def test_the_secrets_of_an_origin_are_one_string():
    def secrets(*seeds, **options):
        trust = Trust(make_options(options))
        for seed in seeds:
            trust.add_typed(make_seed(seed))
        assert trust.secrets_for("https://b.net/") == ""
        return trust.secrets_for("https://a.org/x")

    seeds = ["a.org/?api_key=1", "a.org/?api_key=2", "me:pw@a.org"]
    assert secrets("a.org") == ""
    assert len({*map(secrets, seeds), secrets("a.org", headers="X-Key: k"), ""}) == 5
    assert secrets(*seeds) == secrets(*reversed(seeds))


@pytest.mark.parametrize("length", [16, 24, 40])
def test_a_generated_token_is_not_taken_for_a_name(length):
    draw = random.Random(length)
    values = (
        "".join(draw.choices(string.ascii_letters + string.digits, k=length)) for _ in range(5000)
    )
    assert [
        value for value in values if not is_secret("token", value) and not value.isalpha()
    ] == []


KEY, OTHER = "9f2c41d07be85a63c1f0e4d92ab7356c8e10fd47", "2fd4e1c67a2d28fced849ee1bb76e7391b93eb12"


@pytest.mark.parametrize(
    "body",
    [
        f'<a href="/issues.atom?key={KEY}">Atom</a> <a href="/a.pdf?key={KEY}">PDF</a>',
        f"<link href='feed?a=1&amp;feed_token={KEY}'>",
        f"<a href=/rss?token={KEY}>RSS</a>",
        f"<p>Subscribe to https://www.a.org/my.ics?key={KEY}.</p>",
        f'<a href="webcal://a.org/my.ics?authtoken={KEY}">Calendar</a>',
        f"[Feed](/feed?key={KEY})",
    ],
)
def test_a_key_in_a_signed_in_page_is_masked(body):
    masked = without_account_keys(body.encode(), "https://a.org/p", "text/html")
    assert masked.decode() == body.replace(KEY, ACCOUNT_KEY)


@pytest.mark.parametrize(
    "body",
    [
        f'<a href="/commit?id={KEY}">{KEY}</a>',
        f'<a href="/doc?key={KEY}">One</a> <a href="/doc?key={KEY[::-1]}">Two</a>',
        '<a href="/doc?key=3f2b8c1e-9a4d-4e7f-b6c5-1d2e3f4a5b6c">A document</a>',
        '<a href="/browse?key=PROJ-123456">Issue</a> <a href="/i18n?key=settings.account.title">',
        f'<a href="/print?key={OTHER}">This page, to print</a>',
        f'<a href="https://b.net/sheet?key={KEY}">Theirs</a> <a href="//b.net/?api_key={KEY}">',
        f"<p>The key is a secret. Our signing key={KEY}, as in b.net/?key={KEY}.</p>",
        "<pre>curl https://a.org/v1?api_key=YOUR_API_KEY_GOES_HERE</pre>",
        f'<a href="/report.pdf?token={KEY}">A file that opens only so</a>',
        f'<a href="/get?expires=1900000000&amp;signature={KEY}">A signed download</a>',
        f'<a href="/list?pageToken={KEY}">More</a>',
    ],
)
def test_a_value_that_is_no_key_of_the_account_stays(body):
    url = f"https://a.org/view?key={OTHER}"
    assert without_account_keys(body.encode(), url, "text/html") == body.encode()
