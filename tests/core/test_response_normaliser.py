"""When a stored response may be used."""

import pytest

from hivecrawl.core.policy.http_rules import is_for_us, is_fresh
from hivecrawl.core.visits import HttpResponse, Stored


def stored(status=200, vary="", credentials=""):
    sent = [("User-Agent", "old/1"), ("Accept-Encoding", "gzip")]
    return Stored(HttpResponse(status, [("Vary", vary)], b"", 0, sent), None, 0, False, credentials)


@pytest.mark.parametrize(
    ("status", "is_used"), [(200, True), (301, True), (302, False), (307, False), (404, False)]
)
def test_only_what_lasts_is_used_within_expire(status, is_used):
    assert is_fresh(stored(status), 100, 1) == is_used


def test_vary_and_credentials_must_agree():
    ours = {"User-Agent": "new/1"}
    assert is_for_us(stored(vary="Accept-Encoding"), "", ours)
    assert not is_for_us(stored(vary="accept-encoding, USER-AGENT"), "", ours)
    assert not is_for_us(stored(credentials="ann"), "", ours)
    assert not is_fresh(stored(vary="*"), 100, 1)
