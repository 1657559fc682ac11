import pytest

from hivecrawl.core.options.model import make_options
from hivecrawl.core.policy.trust import Trust, is_public
from hivecrawl.core.urls.seeds import make_seed

PRIVATE = """127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
224.0.0.1 :: ::1 fe80::1%eth0 fd00::1 fec0::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1
2002:7f00:1::"""


def trust_in(*seeds, **options):
    trust = Trust(make_options(options))
    for seed in seeds:
        trust.add_typed(make_seed(seed))
    return trust


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_is_refused(address):
    assert trust_in("a.org").address_refusal("b.net", address).cause == "private address"


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8"])
def test_a_public_address(address):
    assert is_public(address)


def test_only_typed_hosts_may_be_private():
    trust = trust_in("http://wiki.corp/", accept="http://10.0.0.2/docs", scope="broad")
    assert trust.address_refusal("wiki.corp", "10.0.0.1") is None
    assert trust.address_refusal("10.0.0.2", "10.0.0.2") is None
    assert trust.address_refusal("www.wiki.corp", "10.0.0.1")
    assert trust_in("wiki.corp", private="never").address_refusal("wiki.corp", "10.0.0.1")
    assert trust_in(private="any").address_refusal("wiki.corp", "10.0.0.1") is None


def test_a_public_seed_cannot_turn_private():
    trust = trust_in("a.org/1")
    trust.connected("a.org", "8.8.8.8")
    trust.add_typed(make_seed("a.org/2"))
    assert trust.address_refusal("a.org", "127.0.0.1")


def test_secrets_go_to_typed_origins_only():
    trust = trust_in("https://me:p%40ss@a.org/", "b.net", headers="X-Key: k", accept="c.com")
    assert trust.headers_for("https://a.org/x") == {
        "Authorization": "Basic bWU6cEBzcw==",
        "X-Key": "k",
    }
    assert trust.headers_for("https://b.net/x") == {"X-Key": "k"}
    for url in ("http://a.org/", "https://www.a.org/", "https://a.org:8443/", "https://c.com/"):
        assert trust.headers_for(url) == {}
