from contextlib import suppress
from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hivecrawl import OptionError
from hivecrawl.core.urls.expansion import count, expand


@pytest.mark.parametrize(
    ("template", "urls"),
    [
        ("{a|b}/{1-2}", ["a/1", "a/2", "b/1", "b/2"]),
        ("{008-011}", ["008", "009", "010", "011"]),
        ("{9-10}", ["9", "10"]),
        ("{0-1}", ["0", "1"]),
        ("{www.|}a", ["www.a", "a"]),
        ("{2024-01|2024-02}", ["2024-01", "2024-02"]),
        ("plain", ["plain"]),
    ],
)
def test_expansion(template, urls):
    assert list(expand(template)) == urls


@pytest.mark.parametrize("template", ["{3-1}", "{a", "a}", "{a|{b|c}}", "{}", "{x}", "{a-c}"])
def test_a_malformed_template_is_an_error(template):
    with pytest.raises(OptionError, match="bad template"):
        expand(template)


def test_expansion_is_lazy():
    assert list(islice(expand("{1-999999999999}/{1-999999999999}"), 2)) == ["1/1", "1/2"]


@given(st.lists(st.lists(st.text("ab-1", max_size=2), min_size=2, max_size=3), max_size=3))
def test_choices_multiply_in_order(groups):
    template = "/".join("{" + "|".join(group) + "}" for group in groups)
    assert list(expand(template)) == ["/".join(picked) for picked in product(*groups)]


@given(st.text("{}|-019a", max_size=14))
def test_any_text_expands_or_is_refused(text):
    with suppress(OptionError):
        urls = list(islice(expand(text), 50))
        assert len(urls) == min(50, count(text))
        assert not set("{}") & set("".join(urls))
