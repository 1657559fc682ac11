"""Which edition of a site's manual a crawl takes, as its pages show them one by one."""

from dataclasses import dataclass, field

from hivecrawl.core.pages import Alternate, Page
from hivecrawl.core.policy import edition_signs as signs
from hivecrawl.core.policy.edition_signs import (
    LANGUAGE,
    PLAIN,
    VERSION,
    Family,
    language_families,
    version_families,
)
from hivecrawl.core.reasons import Cause, Reason
from hivecrawl.core.urls.parts import split

_MOST_REMEMBERED = 500


@dataclass
class Editions:
    """What a crawl has learnt of one origin's editions, as JSON data. Folders end in a slash."""

    seeds: dict[str, str] = field(default_factory=dict)  # the language of each, by path
    chosen: dict[str, str] = field(default_factory=dict)  # folder names, by kind and parent
    others: dict[str, str] = field(default_factory=dict)  # such as "version 1.0", by folder
    plain: dict[str, str] = field(default_factory=dict)  # versions of folders that name none
    unprefixed: dict[str, str] = field(default_factory=dict)  # other editions with no folder

    def refusal(self, url: str) -> Reason | None:
        """Refuse a URL in a folder that is known to be another edition."""
        for parent, name in signs.folders_of(url) if self.others else ():
            if edition := self.others.get(f"{parent}{name}/"):
                return Reason(Cause.EDITION, edition)
        return None

    def learn_from(self, page: Page, is_seed: bool) -> Reason | None:
        """Learn from the next page, and say whether it is of another edition."""
        url, alternates = page.url, page.alternates
        language, version = (str(page.metadata.get(key) or "") for key in (LANGUAGE, VERSION))
        if is_seed:
            self._take_seed(url, language)
        elif known := self.refusal(url):
            return known
        versions = list(version_families(url, version, alternates))
        families = [*language_families(url, language, alternates)]
        families += [family for family in versions if not self._is_chapter(family, version)]
        refusals = [*map(self._choose, families), self._as_translation(language, alternates)]
        refusal = None if is_seed else next(filter(None, refusals), None)
        if version and not refusal and not any(family.own for family in versions):
            _remember(self.plain, split(url).path.rpartition("/")[0] + "/", version)
        return refusal

    def translations(self, page: Page) -> dict[str, Reason]:
        """The translations that the page names, by URL. They may have no folder, as with ?hl=fr."""
        if not self._is_seed_language(str(page.metadata.get(LANGUAGE) or "")):
            return {}
        foreign = (
            a for a in page.alternates if a.kind == LANGUAGE and not self._is_seed_language(a.name)
        )
        return {a.url: Reason(Cause.EDITION, f"language {a.name}") for a in foreign if a.is_marked}

    def _take_seed(self, url: str, language: str) -> None:
        _remember(self.seeds, split(url).path, language)
        for parent, name in signs.folders_of(url):
            self.others.pop(f"{parent}{name}/", None)

    def _is_seed_language(self, language: str) -> bool:
        return any(signs.language_match(language, ours) for ours in self.seeds.values())

    def _as_translation(self, language: str, alternates: list[Alternate]) -> Reason | None:
        has_ours = any(
            a.kind == LANGUAGE and a.is_marked and self._is_seed_language(a.name)
            for a in alternates
        )
        is_foreign = (
            has_ours
            and signs.language_match(language, language)
            and not self._is_seed_language(language)
        )
        return Reason(Cause.EDITION, f"language {language}") if is_foreign else None

    def _is_chapter(self, family: Family, version: str) -> bool:
        """Whether a folder such as /docs/next/ declares the same version as /docs/."""
        plain = (*self.plain.values(), family.members.get(PLAIN))
        return bool(family.own and version) and version in plain

    def _choose(self, family: Family) -> Reason | None:
        """Choose the edition to take from a family, and refuse the page if it is in another."""
        kind, parent = family.kind, family.parent
        if kind == VERSION and family.members.keys() - family.unproven == {family.own}:
            # With no switcher to tell, pages in another version beside this folder are an edition.
            for version in (v for folder, v in self.plain.items() if folder.startswith(parent)):
                family.members.setdefault(PLAIN, version)
        taken = self._seeded(family)
        if not taken:
            choice = self.chosen.get(f"{kind} {parent}", self._preferred(family))
            if choice is None:
                return self._as_foreign(family)
            taken = [choice]
        _remember(self.chosen, f"{kind} {parent}", taken[0])
        if kind == LANGUAGE and taken == [PLAIN]:  # an English front page may lead to /en/
            taken += [
                name for name in family.members if name.isalpha() and self._is_seed_language(name)
            ]
        for name in family.members:
            if name and name not in taken and name not in family.unproven:
                _remember(self.others, f"{parent}{name}/", f"{kind} {name}")
        left = family.members.get(PLAIN) if PLAIN not in taken else None
        if left and not (kind == LANGUAGE and self._is_seed_language(left)):
            _remember(self.unprefixed, f"{kind} {parent}", f"{kind} {left}")
        if family.own is None or family.own in taken:
            return None
        # Beside the folders may stand pages that all editions share.
        name = family.members[family.own]
        is_shared = not name or (kind == LANGUAGE and self._is_seed_language(name))
        if family.own == PLAIN and (is_shared or parent in self.seeds):
            return None
        return Reason(Cause.EDITION, f"{kind} {name}")

    def _as_foreign(self, family: Family) -> Reason | None:
        """Refuse a page whose family has no folder in the seed's language, if that is known."""
        if not (family.own and any(self.seeds.values())):
            return None
        _remember(self.others, f"{family.parent}{family.own}/", f"language {family.own}")
        return Reason(Cause.EDITION, f"language {family.own}")

    def _seeded(self, family: Family) -> list[str]:
        """The folders of this family that hold a seed."""
        found = []
        for path, language in self.seeds.items():
            name = path.removeprefix(family.parent).partition("/")[0]
            if family.kind == VERSION:
                is_edition = signs.is_clear_version(name)
            else:
                is_edition = signs.is_regional(name) or bool(signs.language_match(name, language))
            if not path.startswith(family.parent):
                continue
            if name and (is_edition or name in family.members):
                found.append(name)
            elif PLAIN in family.members and (name or family.kind == VERSION):
                found.append(PLAIN)
        return found

    def _preferred(self, family: Family) -> str | None:
        """The edition to take if the seed is in none, as a front page is. None keeps them all."""
        members = family.members
        if family.kind == VERSION:
            return PLAIN if PLAIN in members else max(members, key=signs.version_order)
        spoken = next(filter(None, self.seeds.values()), "")
        match = {name: signs.language_match(tag, spoken or "en") for name, tag in members.items()}
        best = max(members, key=lambda name: (match[name], name != PLAIN))
        return best if match[best] else None


def _remember(known: dict[str, str], key: str, value: str) -> None:
    if len(known) < _MOST_REMEMBERED:
        known.setdefault(key, value)
