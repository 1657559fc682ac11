"""Whether a request that a page's script makes would do something."""

import json
import re
from typing import Any

from hivecrawl.browser.resources import Asked
from hivecrawl.core.policy import actions
from hivecrawl.core.policy.action_words import ACTION_NAMES
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split

Call = dict[str, Any]  # the fields of a form or of a JSON object

_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_PROCEDURE_NAMES = ACTION_NAMES | {"method", "operationname"}
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|#.*')
_MUTATION = re.compile(r"(?:^|\})[\s,]*+mutation\b[^{}]{0,2000}+\{")
_QUERY = re.compile(r"\s*+(?:(?:query|fragment)\b[^{]*+)?\{")
_ASKING = ("search", "query", "queries", "find", "lookup", "get", "fetch", "load", "list")


def request_refusal(asked: Asked, signed_in: bool) -> Reason | None:
    """A POST may only read, as a search does. With credentials it has to show that.

    So it has after a press, which a page's scripts take for the user's will.
    """
    signed_in = signed_in or asked.follows_press
    if reason := actions.action_refusal(asked.url, signed_in, asked.is_script):
        return reason
    path, query = split(asked.url)[3:]
    in_url = dict(actions.pairs_of(query))
    calls = [in_url | call for call in calls_in(asked.body)]
    if any(asked.headers.get(name, "get").lower() != "get" for name in _OVERRIDES):
        sign = "a script sends it in place of another method"
    elif any(_MUTATION.search(_graphql(call)) for call in calls):
        sign = "it is a GraphQL mutation"
    elif asked.method != "POST":
        return None
    elif order := actions.path_sign(path, True, bool(query)) or _order_in(calls):
        sign = f"it is a POST, and {order}"
    elif signed_in and not all(_only_reads(path, call) for call in calls):
        sign = "with credentials, this POST is not known only to read"
    else:
        return None
    return Reason(Cause.ACTION, sign)


def calls_in(body: bytes) -> list[Call]:
    """The calls in a request's body: one, or those of a batch."""
    text = body.decode(errors="replace")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return [{"query": text} if _is_graphql(text) else dict(actions.pairs_of(text))]
    batch = data if isinstance(data, list) and data else [data]
    return [call if isinstance(call, dict) else {} for call in batch]


def _is_graphql(text: str) -> bool:
    return bool(re.match(r"\s*+(?:query|mutation)[\s({]", text))


def _graphql(call: Call) -> str:
    query = call.get("query")
    return _STRING_OR_COMMENT.sub("", query) if isinstance(query, str) else ""


def _procedures(call: Call) -> list[str]:
    named = (value for name, value in call.items() if actions.squeezed(name) in _PROCEDURE_NAMES)
    return [value for value in named if isinstance(value, str) and value]


def _order_in(calls: list[Call]) -> str | None:
    names = (name for call in calls if not _graphql(call) for name in _procedures(call))
    order = next(filter(actions.is_order, names), None)
    return order and f"it says {order[:40]}"


def _only_reads(path: str, call: Call) -> bool:
    if _QUERY.match(_graphql(call)):
        return True
    # A noun says nothing here: a POST to /posts makes one.
    names = _procedures(call) or [path.rstrip("/").rpartition("/")[2]]
    return all(_asks(name) for name in names)


def _asks(name: str) -> bool:
    words = actions.words_of(name)
    is_named = bool(words) and (words[0] in _ASKING or words[-1] in _ASKING)
    return is_named and not actions.is_order(name)
