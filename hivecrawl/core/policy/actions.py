"""Whether requesting a URL would do something, rather than show something.

Some signs hold for anyone. With credentials more is at stake, so weaker signs count too.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

from hivecrawl.core.pages import Hop
from hivecrawl.core.policy import action_words as known
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import host_key, is_web, page_address, split
from hivecrawl.core.urls.secrets import is_typed_secret
from hivecrawl.core.visits import Outlink

Pairs = list[tuple[str, str]]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_SEPARATORS = re.compile(r"[\W_]+")
_ID = re.compile(r"\d+|[0-9a-f]{8}[-0-9a-f]{16,}", re.IGNORECASE)
_DATED = re.compile(r"/(?:19|20)\d\d/[01]?\d(?:/[0-3]?\d)?$")
_SCRIPT = re.compile(r"\.(?:php\d?|as[hp]x?|jspa?|cgi|pl|cfm|do|action)$", re.IGNORECASE)
_PAGE = re.compile(r"\.[sx]?html?$", re.IGNORECASE)
_FORMAT = re.compile(r"\.(?:json|xml)$", re.IGNORECASE)
_FILE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|m?js|woff2?|[ot]tf|mp[34]|webm|pdf|zip|gz"
    r"|docx?|xlsx?|pptx?|txt|md)$",
    re.IGNORECASE,
)
_TOKEN_NAME = re.compile(r"[cx]srf|(?<!an)nonce$")  # but not the French "annonce"
_SECRET_NAME = re.compile(r"(?:token|tok|hash|key|auth|secret|sig|check|ticket)$")
_ID_NAME = re.compile(r"(?:ids?|sha|hash)$")
_HEX = re.compile(r"(?<![a-z\d])(?=\d*[a-f])(?=[a-f]*\d)[a-f\d]{16,}$", re.IGNORECASE)
_RANDOM = re.compile(r"[\w+=.:-]{16,}", re.ASCII)
_LETTER_BY_DIGIT = re.compile(r"(?=[a-zA-Z]\d|\d[a-zA-Z])")
_SHORT_SECRET = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.,:-]{8,}", re.ASCII)
_READING_STARTS = ("view", "show", "list", "get", "display", "find", "print")
_EXPIRY = ("expires", "xamzexpires", "xgoogexpires")
_GIT_HASH_LENGTH = 40
_LONGEST_SHOWN = 40
_WORDS_IN_TITLE = 3

_MARK_DETAILS = {
    Hop.SENT: "a script would send it as POST or DELETE",
    Hop.CONFIRMED: "it asks for confirmation",
    Hop.SIGN_OUT: "its label or icon says that it signs out",
    Hop.REMOVAL: "its label or icon says that it deletes",
    Hop.NOFOLLOW: "with credentials, a rel=nofollow link is not known only to read",
}
MARKS = frozenset(_MARK_DETAILS)  # hops that only report a link's markup, and are never followed


@lru_cache(maxsize=4096)  # a site's menu comes again on every page
def action_refusal(url: str, signed_in: bool, is_embed: bool = False) -> Reason | None:
    """Why the URL seems to act, if it does.

    An embed's URL is often signed or versioned, so the weakest signs do not count for it.
    """
    if not is_web(url):
        return None
    path, query = split(url)[3:]
    sign = path_sign(path, signed_in, _has_target(query))
    if query and not sign:
        pairs = [pair for pair in pairs_of(query) if not is_typed_secret(pair[1])]
        sign = _token_sign(pairs, signed_in) or order_sign(pairs, signed_in)
        if signed_in and not (sign or is_embed or _FILE.search(path)):
            sign = _weak_sign(pairs)
    return Reason(Cause.ACTION, sign) if sign else None


def signs_out(url: str) -> bool:
    """Whether the URL alone shows that it would end a session."""
    path, query = split(url)[3:]
    for pair in pairs_of(query):
        words = (squeezed(text.rpartition(":")[2]) for text in pair)
        if not known.SIGN_OUT.isdisjoint(words) and order_sign([pair], signed_in=True):
            return True
    segments = [] if _FILE.search(path) else segments_of(path)
    return bool(segments) and _signs_out(segments, True, _has_target(query))


def mark_refusal(url: str, mark: Hop, signed_in: bool) -> Reason | None:
    """Why a link with this markup acts, if it does. A label may be just the title of a page."""
    if mark == Hop.NOFOLLOW and not signed_in:
        return None
    if mark in (Hop.SIGN_OUT, Hop.REMOVAL):
        path, query = split(url)[3:]
        if not (signed_in and (query or path != "/")) or _is_about(path, query):
            return None
    return Reason(Cause.ACTION, _MARK_DETAILS[mark])


def marked_as_acting(
    links: Iterable[Outlink], has_credentials: Callable[[str], object]
) -> dict[str, Reason]:
    """The URLs that a page's markup shows to act when they are requested, each with the reason."""
    marks = MARKS - {Hop.SENT}  # DELETE /posts/7 says nothing against GET /posts/7
    return {
        page_address(link.url): reason
        for link in links
        if link.hop in marks
        and (reason := mark_refusal(link.url, link.hop, bool(has_credentials(link.url))))
    }


def is_respelling(url: str, target: str) -> bool:
    """Whether a redirect only adds or drops https, www or a final slash."""
    old, new = split(url), split(target)
    is_same_place = host_key(url) == host_key(target) and old.query == new.query
    return is_same_place and old.path.rstrip("/") == new.path.rstrip("/")


@lru_cache(maxsize=256)
def is_embedded(hops: str) -> bool:
    return hops.rstrip(Hop.REDIRECT).endswith(Hop.EMBED)


def pairs_of(query: str) -> Pairs:
    pairs = (pair.partition("=") for pair in re.split("[&;]", query) if pair)
    return [(unquote_plus(name), unquote_plus(value)) for name, _, value in pairs]


def words_of(text: str) -> list[str]:
    """The words of a name, in lower case. `deleteUser` and `user.delete` each have two."""
    return [word.lower() for word in _WORD.findall(text)]


def squeezed(text: str) -> str:
    """The text in lower case and without separators, as the word lists have it."""
    return _SEPARATORS.sub("", text).lower()


def is_topic(folders: list[str], name: str) -> bool:
    """Whether the segment `name` says what a page is about, going by the folders that it is in."""
    keys = [squeezed(folder) for folder in folders]
    if not known.MANUAL_FOLDERS.isdisjoint(keys) or _DATED.search("/".join(["", *folders])):
        return True
    if not known.TOPIC_FOLDERS.isdisjoint(keys[-1:]):
        return True
    words = words_of(name)
    is_title = len(words) >= _WORDS_IN_TITLE and words[0] not in known.DRASTIC | {"mark"}
    return is_title and not known.ARTICLE_FOLDERS.isdisjoint(keys)


def segments_of(path: str) -> list[str]:
    return [segment.partition(";")[0] for segment in unquote(path).split("/") if segment]


def path_sign(path: str, signed_in: bool, has_target: bool) -> str | None:
    """What shows that a path acts. `has_target` says that the query may name a thing to act on."""
    segments = segments_of(path)
    if not segments or _FILE.search(path):
        return None
    if _signs_out(segments, signed_in, has_target):
        return "it signs out"
    if signed_in and (verb := _verb_in(segments, has_target)):
        return f"its path says {verb[:_LONGEST_SHOWN]}"
    return None


def order_sign(pairs: Iterable[tuple[str, str]], signed_in: bool) -> str | None:
    """What shows that these parameters give a command, such as action=delete."""
    for name, value in pairs:
        if _name_commands(name, value, signed_in) or _value_commands(name, value, signed_in):
            return f"it says {_shown(name, value)}"
    return None


def is_order(text: str) -> bool:
    """Whether the name of an action or a procedure says that it changes something."""
    words, whole = words_of(text), squeezed(text)
    if not words or words[0] in ("get", "list", "show", "view"):
        return False
    if not known.CHANGING.isdisjoint([whole, *words]):
        return True
    if not known.SIGN_OUT.isdisjoint([whole, *words]):
        return True
    # Run together, as in trashcomment. Short verbs begin too many other words.
    return any(whole.startswith(verb) for verb in known.DRASTIC if len(verb) > 4)


def is_reading(text: str) -> bool:
    words = words_of(text)
    is_run_together = squeezed(text).startswith(_READING_STARTS)
    return (is_run_together or not known.READING.isdisjoint(words)) and not is_order(text)


def _has_target(query: str) -> bool:
    names = (name.lower() for name, _ in pairs_of(query))
    return any(name not in known.DISPLAY_NAMES and not name.startswith("utm_") for name in names)


def _stem(segment: str) -> str:
    return _FORMAT.sub("", _PAGE.sub("", _SCRIPT.sub("", segment))) if "." in segment else segment


def _says_sign_out(text: str, signed_in: bool) -> bool:
    word = squeezed(text)
    return word in known.SIGN_OUT or (signed_in and word in known.LEAVE)


def _signs_out(segments: list[str], signed_in: bool, has_target: bool) -> bool:
    namespace, _, last = segments[-1].rpartition(":")
    is_program = _SCRIPT.search(last) or namespace.lower() in known.SPECIAL_NAMESPACES
    if is_program and squeezed(_stem(last)) in known.SIGN_OUT:
        return True
    for place, segment in enumerate(segments if signed_in else segments[-1:]):
        name, folders = _stem(segment), segments[: place if signed_in else -1]
        is_at_account = not folders or squeezed(folders[-1]) in known.ACCOUNT_FOLDERS
        if signed_in:
            words = words_of(name)
            # As in ajax_logout. With a hyphen, it is more often the slug of an article.
            ends_so = len(words) == 2 and words[1] in known.SIGN_OUT and not {*name} & {*"-:"}
            is_named = ends_so or _says_sign_out(name, is_at_account)
        else:
            is_named = is_at_account and _says_sign_out(segment, False)
        if is_named and ((signed_in and has_target) or not is_topic(folders, name)):
            return True
    return False


def _verb_in(segments: list[str], has_target: bool) -> str | None:
    names = [_stem(segment) for segment in segments]
    ids = [False, *(bool(_ID.fullmatch(name)) for name in names), False]
    for place, (segment, name) in enumerate(zip(segments, names, strict=True)):
        verb, words, folders = squeezed(name), words_of(name), segments[:place]
        if not words:
            continue
        is_last, before_id = place == len(names) - 1, ids[place + 2]
        after_id = ids[place] and not _DATED.search("/".join(["", *folders]))
        # Among static pages, a number at the root or in a manual is a version: /15/delete.html.
        is_static = _PAGE.search(segment) and not has_target
        if is_static and (not after_id or place == 1 or is_topic(folders, name)):
            continue
        if after_id and is_last and verb in known.CHANGING_AFTER_ID:
            return name
        if verb in known.DRASTIC and (after_id or before_id):
            return name
        is_given = is_last and has_target
        is_call = is_given and (_SCRIPT.search(segment) or not is_topic(folders, name))
        # With hyphens, two words are more often the slug of an article.
        is_called = is_given or ("-" not in name and (after_id or before_id))
        is_command = (
            verb in known.DRASTIC
            or (before_id and verb in known.CHANGING_BEFORE_ID)
            or (is_call and verb in known.CHANGING_BY_QUERY)
            or (is_called and len(words) == 2 and not known.DRASTIC.isdisjoint(words))
            or (is_last and _ends_something(folders, name))
        )
        if is_command and (is_given or not is_topic(folders, name)):
            return name
    return None


def _ends_something(folders: list[str], name: str) -> bool:
    """Whether the path ends in a verb and its object, as in /cache/clear or /deleteWidget."""
    words = words_of(name)
    if len(words) == 1 and folders:
        words.append(squeezed(folders[-1]))
    verb, *objects = words
    if verb in known.DRASTIC and len(objects) == 1 and "-" not in name:
        return True
    return verb in known.ENDING and bool(objects) and known.STATE.issuperset(objects)


def _token_sign(pairs: Pairs, signed_in: bool) -> str | None:
    if not signed_in and any(name == "response_type" for name, _ in pairs):
        return None  # the way to an OpenID sign-in form carries a nonce
    for name, value in pairs:
        key = squeezed(name)
        is_named = key in known.TOKEN_NAMES or _TOKEN_NAME.search(key) or name == "_token"
        # MediaWiki ends its tokens so, and Joomla gives its token as the name.
        is_shaped = value.endswith("+\\") or (value == "1" and len(name) == 32 and _HEX.match(name))
        if is_shaped or (value and is_named):
            shown = "" if is_shaped else f" in {name[:_LONGEST_SHOWN]}"
            return f"it carries an anti-forgery token{shown}"
    return None


def _name_commands(name: str, value: str, signed_in: bool) -> bool:
    key = squeezed(name)
    if value in ("0", "false", "no"):
        return False
    if "/" in name:  # index.php?/account/logout
        return bool(path_sign(name, signed_in, False))
    if key in known.SIGN_OUT or (key in known.DRASTIC and (signed_in or len(key) > 3)):
        return True
    if not signed_in or not _ID.fullmatch(value):
        return False
    return key in known.CHANGING or not known.DRASTIC.isdisjoint(words_of(name))


def _value_commands(name: str, value: str, signed_in: bool) -> bool:
    key, word = squeezed(name), squeezed(value)
    if key in known.ACTION_NAMES or (signed_in and key in known.ROUTE_NAMES):
        return is_order(value)
    if name == "_method":
        return word not in ("get", "head", "")
    if key in known.ROUTE_NAMES:
        return not known.SIGN_OUT.isdisjoint(words_of(value)[-1:])
    if key in ("q", "p", "page", "path") and "/" in value:  # a route, as Drupal's q=user/logout
        return bool(path_sign(value, signed_in, False))
    if key == "title" and ":" in value:
        return bool(path_sign(value, False, False))
    if not signed_in or key in known.TOPIC_NAMES or (key in ("page", "p") and value.istitle()):
        return False
    return "/" not in value and (word in known.DRASTIC or word in known.SIGN_OUT)


def _weak_sign(pairs: Pairs) -> str | None:
    """An unknown action or a random token. These show in any software and language."""
    named = [(squeezed(name), name, value) for name, value in pairs if value]
    named += [("", "its query", name) for name, value in pairs if not value and _HEX.match(name)]
    expires = any(key in _EXPIRY for key, _, _ in named)  # a signed link to a download
    for key, name, value in named:
        if key in known.ACTION_NAMES and not is_reading(value):
            return f"with credentials, {_shown(name, value)} is not known only to read"
        if not expires and _is_token(key, value):
            return f"with credentials, {name[:_LONGEST_SHOWN]} looks like an anti-forgery token"
    return None


def _is_token(key: str, value: str) -> bool:
    if key in ("h", "hash"):
        if len(value) == _GIT_HASH_LENGTH:
            return False
    elif key in known.SELECTING_NAMES or _ID_NAME.search(key):
        return False
    if _SECRET_NAME.search(key) and _SHORT_SECRET.fullmatch(value):
        return True
    if _HEX.search(value):
        return True
    is_uuid = "-" in value and _ID.fullmatch(value)
    if is_uuid or _FILE.search(value) or not _RANDOM.fullmatch(value):
        return False
    # Words and dates seldom pass between letters and digits, or between cases, so often.
    return len(_LETTER_BY_DIGIT.findall(value)) > 4 or len(words_of(value)) > len(value) / 3.5


def _is_about(path: str, query: str) -> bool:
    """Whether the URL names a page about deleting or signing out, as one in a manual does."""
    *folders, name = segments_of(path) or [""]
    is_program = _SCRIPT.search(path) or _has_target(query)
    if _FILE.search(path) or (is_topic(folders, name) and not is_program):
        return True
    names = [value.rpartition(":")[2] for key, value in pairs_of(query) if key in known.TOPIC_NAMES]
    if _PAGE.search(path) and not query:
        names = words_of(path.rpartition("/")[2])
    return any(_says_sign_out(name, True) or squeezed(name) in known.REMOVING for name in names)


def _shown(name: str, value: str) -> str:
    return f"{name}={value}".removesuffix("=")[:_LONGEST_SHOWN]
