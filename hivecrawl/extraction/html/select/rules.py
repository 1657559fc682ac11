"""Judge a page's blocks: a method gives the first verdicts, and the rules amend them in order.

To add a rule, write a function that changes `verdicts.kept`, and list it in RULES.
tools/ablate.py measures what each rule wins.
"""

from collections.abc import Callable, Iterable
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from hivecrawl.extraction.html.select import (
    drop_rules,
    keep_rules,
    score_penalties,
    structure_rules,
    thread_rules,
)
from hivecrawl.extraction.html.select.regions import Regions
from hivecrawl.extraction.html.select.verdicts import Evidence, Method, Verdicts, best_blocks


class Rule(NamedTuple):
    apply: Callable[[Evidence, Verdicts], None]
    methods: tuple[Method, ...] = (Method.MODEL,)  # those whose verdicts it amends

    @property
    def name(self) -> str:
        return self.apply.__name__


_MODEL_OR_LANDMARK = (Method.MODEL, Method.LANDMARK)
_MODEL_OR_TRAFILATURA = (Method.MODEL, Method.TRAFILATURA)

RULES = (
    Rule(score_penalties.penalise_menus),
    Rule(score_penalties.penalise_boilerplate),
    Rule(score_penalties.penalise_comments),
    Rule(score_penalties.penalise_teasers),
    Rule(score_penalties.penalise_reviews),
    Rule(keep_rules.keep_flow),
    Rule(keep_rules.keep_lost_prose),
    Rule(keep_rules.keep_container),
    Rule(keep_rules.keep_reference),
    Rule(drop_rules.drop_menu_columns),
    Rule(drop_rules.drop_menus_above),
    Rule(keep_rules.keep_index),
    Rule(keep_rules.keep_standfirst, _MODEL_OR_LANDMARK),
    Rule(drop_rules.drop_links_beside_article, (Method.LANDMARK,)),
    Rule(keep_rules.keep_misnamed),
    Rule(keep_rules.keep_figures),
    Rule(keep_rules.keep_endings),
    Rule(keep_rules.keep_gaps),
    Rule(keep_rules.keep_lists),
    Rule(drop_rules.drop_teasers, _MODEL_OR_LANDMARK),
    Rule(structure_rules.match_parts, _MODEL_OR_TRAFILATURA),
    Rule(structure_rules.match_headings, _MODEL_OR_TRAFILATURA),
    Rule(keep_rules.keep_price),
    Rule(thread_rules.drop_repeats_around_posts, _MODEL_OR_LANDMARK),
    Rule(thread_rules.drop_profile_cards, _MODEL_OR_LANDMARK),
    Rule(thread_rules.drop_around_thread, _MODEL_OR_LANDMARK),
    Rule(thread_rules.keep_posts, _MODEL_OR_LANDMARK),
    Rule(thread_rules.drop_signatures_and_quotes, _MODEL_OR_LANDMARK),
    Rule(thread_rules.drop_link_previews, _MODEL_OR_LANDMARK),
    Rule(thread_rules.keep_authors, _MODEL_OR_LANDMARK),
    Rule(structure_rules.match_headline),
)


def judge(page: Evidence, rules: Iterable[Rule] = RULES) -> Verdicts:
    """Whether each block is kept, and by which rule."""
    if not page.regions.sizes:
        return Verdicts(page, [], [], [])
    before = _first_verdicts(page)
    verdicts = Verdicts(page, before.copy(), [None] * len(before), page.scores)
    for rule in rules:
        if page.method in rule.methods:
            rule.apply(page, verdicts)
            if verdicts.kept != before:
                name = rule.name
                for place in compress(count(), map(ne, verdicts.kept, before)):
                    verdicts.rules[place] = name
                before = verdicts.kept.copy()
    return verdicts


def _first_verdicts(page: Evidence) -> list[bool]:
    match page.method:
        case Method.MODEL:
            return best_blocks(page.scores, page.regions.sizes)
        case Method.LANDMARK:
            return _in_main_landmark(page.regions)
        case Method.FRONT_PAGE:
            return _from_headline_on(page.regions)
        case Method.TRAFILATURA:
            return list(map(bool, page.scores))


def _in_main_landmark(regions: Regions) -> list[bool]:
    """The headline, and all but the boilerplate of the main landmark, or of a page without one."""
    main = regions.main or regions.outline.boxes[0]
    flags = enumerate(regions.is_boilerplate)
    kept = [main.start <= place < main.end and not marked for place, marked in flags]
    if regions.headline is not None:
        kept[regions.headline] = True
    return kept


def _from_headline_on(regions: Regions) -> list[bool]:
    """All but the boilerplate from the first <h1> on, in the main landmark or not."""
    top = next((box.start for box in regions.tagged(["h1"])), 0)
    return [place >= top and not marked for place, marked in enumerate(regions.is_boilerplate)]
