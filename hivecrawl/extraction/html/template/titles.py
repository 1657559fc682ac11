"""The part of a site's titles that is the site's name, because they all have it."""

from collections import Counter
from collections.abc import Callable

from hivecrawl.core.site_template import LEAST_PAGES, Template
from hivecrawl.extraction.html.metadata.titles import separators_in

_NEARLY_ALL = 0.7


def shared_ends(titles: list[str]) -> tuple[str, str]:
    """How nearly all the titles start, and how they end. One that never varies is all end."""
    least = max(LEAST_PAGES, _NEARLY_ALL * len(titles))
    [(commonest, pages)] = Counter(titles).most_common(1)
    if pages >= least:
        return "", commonest
    cuts = [(title, cut) for title in titles for cut in separators_in(title)]
    starts = {title[: cut.end()]: title[: cut.start()] for title, cut in cuts}
    ends = {title[cut.start() :]: title[cut.end() :] for title, cut in cuts}
    return _widest(titles, starts, str.startswith, least), _widest(
        titles, ends, str.endswith, least
    )


def _widest(
    titles: list[str], parts: dict[str, str], has: Callable[[str, str], bool], least: float
) -> str:
    """The longest of those that most titles have, for the sample may lie mainly in one section.

    `parts` gives each without its separator, as the front page's title has it.
    """
    ranked = [
        (sum(has(title, part) or title == bare for title in titles), len(part), part)
        for part, bare in parts.items()
    ]
    pages, _, part = max(ranked, default=(0, 0, ""))
    return part if pages >= least else ""


def own_title(title: str, declared: str, headline: str, template: Template) -> str:
    """`title` is what the page alone suggests, and `declared` its <title>."""
    own = declared.removeprefix(template.title_start).removesuffix(template.title_end)
    if own == declared or title not in declared:
        return title
    if not own:
        return headline or title
    is_headline = title == headline and own in title
    return title if title in own or is_headline else own
