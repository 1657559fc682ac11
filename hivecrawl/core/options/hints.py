"""The preset or option that fits a crawl that has ended with few documents."""

import re

from hivecrawl.core.advice import Advice, Note
from hivecrawl.core.options.model import Options
from hivecrawl.core.urls.parts import is_web, split

FEW_DOCUMENTS = 20
_LANGUAGE = r"(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?"
_INDEX = r"(?:/(?:(?:index|default|home)\.\w+)?)?"
_FRONT = re.compile(_LANGUAGE + _INDEX, re.IGNORECASE)
_MANUAL_FRONT = re.compile(
    rf"(?:/[\w.-]+)?{_LANGUAGE}/(?:docs?|documentation|manual|latest|stable){_INDEX}", re.IGNORECASE
)
_MANUAL_HOST = re.compile(r"^(?:docs?|manual)\.|\.(?:readthedocs|gitbook)\.io$")


def preset_hint(options: Options) -> tuple[Advice, ...]:
    """Empty unless the crawl began at one front page, and the user has not chosen its reach."""
    is_chosen = options.preset or options.max_depth == 0 or options.assets != "none"
    if is_chosen or options.seeds or len(options.url) != 1:
        return ()
    typed = options.url[0]
    url = typed if "://" in typed else f"https://{typed}"
    parts = split(url)
    if not is_web(url) or parts.query or typed.startswith(("/", ".", "~")):
        return ()
    is_front = _FRONT.fullmatch(parts.path)
    if _MANUAL_FRONT.fullmatch(parts.path) or (is_front and _MANUAL_HOST.search(parts.host)):
        return (Advice("takes the whole manual", "preset", "docs"),)
    site = Advice("takes the whole site", "preset", "site")
    return (site, Advice("takes a manual", "preset", "docs")) if is_front else ()


def unseen_site(options: Options, has_scripted_menu: bool, ended_at_seed: bool) -> Note | None:
    """Why a crawl of a whole site or manual cannot have seen it, and the option that may help."""
    if not options.preset or options.max_depth == 0 or options.render == "always":
        return None
    if has_scripted_menu and options.render == "never":
        advice = Advice("runs it", "render", "auto")
        return Note("A script builds the site's menu, so pages may be missing", (advice,))
    if ended_at_seed:
        advice = Advice("finds the links that scripts make", "render", "always")
        return Note("The crawl ended at its seed, which leads to no other page", (advice,))
    return None
