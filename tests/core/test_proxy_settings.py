import pytest

from hivecrawl.core.errors import OptionError
from hivecrawl.core.policy.proxies import Setting, is_exempt, parse_proxy, setting_for


def test_the_order_of_the_variables():
    names = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
    environment = dict.fromkeys([*names, "http_proxy"], "proxy")
    for name in names:
        assert setting_for("https", environment).name == name
        environment[name] = ""
    assert setting_for("https", environment) is None


def test_a_cgi_header_names_no_proxy():
    assert setting_for("http", {"HTTP_PROXY": "proxy"})
    assert not setting_for("http", {"HTTP_PROXY": "proxy", "REQUEST_METHOD": "GET"})


@pytest.mark.parametrize(
    ("value", "url", "credentials"),
    [
        ("proxy:3128", "http://proxy:3128", b""),
        ("HTTPS://Proxy/", "https://proxy:443", b""),
        ("me:a%2Fb%40@[::1]:8", "http://[::1]:8", b"me:a/b@"),
        ("http://me:a/b@c#@proxy", "http://proxy:80", b"me:a/b@c#"),
        ("socks5h://me@proxy", "socks5h://proxy:1080", b"me:"),
        ("http://me:é%E9@proxy", "http://proxy:80", b"me:\xc3\xa9\xe9"),
    ],
)
def test_a_proxy(value, url, credentials):
    proxy = parse_proxy(Setting("all_proxy", value))
    assert (proxy.url, proxy.credentials) == (url, credentials)


@pytest.mark.parametrize(
    "value",
    ["ftp://me:madeup@proxy", "me:madeup", "http://", "a:99999", "a:0", "a b", "/run/a", "[x]:1"],
)
def test_an_unusable_proxy_is_named_but_not_quoted(value):
    with pytest.raises(OptionError, match="all_proxy cannot be used") as raised:
        parse_proxy(Setting("all_proxy", value))
    assert "madeup" not in str(raised.value)


@pytest.mark.parametrize(
    ("listed", "exempt", "proxied"),
    [
        ("*", "a.org [::1]", ""),
        ("b.net,*", "b.net", "a.org"),
        ("A.org", "a.org www.a.org a.org. a.org:81", "ba.org a.org.net"),
        (" .a.org. , *.b.net c.com", "a.org x.a.org x.b.net c.com", "d.org"),
        ("a.org:80,[::1]:81", "a.org [::1]:81", "a.org:81 [::1]"),
        ("10.1.2.3/8,0.1", "10.9.9.9", "11.0.0.1 10.a.org [::1]"),
        ("::1,fd00::/8,[fe80::1]", "[::1] [fd00::2] [fe80::1]", "[::2] 0.0.0.1"),
        (".,,10.0.0.0/99", "", "a.org 10.0.0.1"),
    ],
)
def test_no_proxy(listed, exempt, proxied):
    hosts = f"{exempt} {proxied}".split()
    found = [host for host in hosts if is_exempt(f"http://{host}/", {"NO_PROXY": listed})]
    assert found == exempt.split()
