from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl import OptionError
from hivecrawl.core.options.checks import seconds_in
from hivecrawl.core.options.model import make_options


def test_spellings_are_alike():
    options = make_options({"max-depth": "None", "sitemaps": "yes", "robots": "0", "links": "ALL"})
    assert (options.max_depth, options.sitemaps, options.robots) == (None, True, False)
    assert options.links == "all"
    assert make_options({"protocol": "h2, http11"}).protocol == ("H2", "HTTP11")
    assert make_options({"exclude": '["a,b", "c"]'}).exclude == ("a,b", "c")
    assert make_options({"exclude": "[ab]{1,2}"}).exclude == ("[ab]{1,2}",)
    assert make_options({"drop_query": "true"}).drop_query == ("all",)


@pytest.mark.parametrize("headers", ["A: 1\nB: 2", '{"A": 1, "B": "2"}', {"A": 1, "B": 2}])
def test_headers(headers):
    assert make_options({"headers": headers}).headers == ("A: 1", "B: 2")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"max_dpeth": 1}, "did you mean max_depth"),
        ({"max_depth": "deep"}, "max_depth='deep'"),
        ({"max_pages": 0}, "greater than or equal to 1"),
        ({"scope": "site"}, "'domain'"),
        ({"link_pattern": "("}, "not a regular expression"),
        ({"content_selector": "a["}, "not a CSS selector"),
        ({"accept": "http://a{\udc80}"}, "not UTF-8"),
        ({"expire": "soon"}, "not a duration"),
        ({"accept_hostname": "a.org"}, "%s"),
        ({"protocol": "H2C,HTTP11"}, "cannot fall back"),
        ({"user_agent": "a\r\nX: y"}, "one line"),
        ({"headers": "Bearer secret"}, "Name: value"),
        ({"headers": {"A": "secret\r\nB: 1"}}, "Name: value"),
    ],
)
def test_a_bad_option_is_named(arguments, words):
    with pytest.raises(OptionError) as error:
        make_options(arguments)
    assert words in str(error.value)
    assert "secret" not in str(error.value)


def test_repeated_headers_are_joined_and_an_agent_header_counts():
    options = make_options({"headers": ["cookie: a=1", "Cookie: b=2", "User-Agent: mybot/1"]})
    assert (options.header_values["Cookie"], options.user_agent) == ("a=1; b=2", "mybot/1")


def test_the_user_wins_over_a_preset_and_a_preset_over_defaults():
    options = make_options({"preset": "docs", "max_pages": 7}, {"max_depth": 9, "delay_ms": 1})
    assert (options.max_pages, options.max_depth, options.delay_ms) == (7, None, 1)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("P1DT2H", 93600), ("PT2400H", 8640000), ("12h", 43200), ("1d 30 min", 88200), ("0", 0)],
)
def test_durations(text, seconds):
    assert seconds_in(text) == seconds


@given(st.text("PTDHMSWYhdm0199.,- ", max_size=16))
def test_any_text_is_a_duration_or_refused(text):
    with suppress(ValueError):
        assert seconds_in(text) >= 0
