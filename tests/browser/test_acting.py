import json

import pytest

from hivecrawl.browser.acting import request_refusal
from hivecrawl.browser.resources import Asked


@pytest.mark.parametrize(
    ("path", "body", "anonymous", "signed_in"),
    [
        ("/graphql", {"query": "query Page { page { mutation } }"}, True, True),
        ("/graphql", [{"query": "{ a }"}, {"query": '{ b(x: "} mutation {") }'}], True, True),
        ("/graphql", {"operationName": "GetPage", "extensions": {}}, True, True),
        ("/api/search", {"text": "delete"}, True, True),
        ("/rpc", {"method": "pages.get"}, True, True),
        ("/ajax.php", "action=load_posts", True, True),
        ("/graphql", {"extensions": {}}, True, False),
        ("/api/posts", {"title": "A"}, True, False),
        ("/api/notifications/read", "", True, False),
        ("/api/search/save", "", True, False),
        ("/graphql", {"query": "# a\nmutation Seen { seen }"}, False, False),
        ("/graphql", [{"query": "{ a }"}, {"query": "query A { a } mutation { b }"}], False, False),
        ("/graphql", "mutation { b }", False, False),
        ("/api/posts/7/delete", "", False, False),
        ("/ajax.php", "action=delete_post", False, False),
        ("/api/search", "_method=DELETE", False, False),
    ],
)
def test_which_posts_are_sent(path, body, anonymous, signed_in):
    data = (body if isinstance(body, str) else json.dumps(body)).encode()
    asked = Asked(f"http://a.org{path}", "POST", {}, data, False)
    assert [request_refusal(asked, flag) is None for flag in (False, True)] == [
        anonymous,
        signed_in,
    ]


@pytest.mark.parametrize(
    ("path", "is_sent"),
    [("/api/posts/7", True), ("/api/logout", False), ("/graphql?query=mutation{a}", False)],
)
def test_which_gets_are_sent(path, is_sent):
    asked = Asked(f"http://a.org{path}", "GET", {}, b"", False)
    assert (request_refusal(asked, True) is None) == is_sent
