"""How large chunks are: in characters of their Markdown, or in tokens of their text."""

from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from os import PathLike, fspath
from pathlib import Path
from typing import NamedTuple

from hivecrawl.core.errors import OptionError
from hivecrawl.search.chunks.sections import Section
from hivecrawl.search.chunks.splitting import Ruler, split
from hivecrawl.search.chunks.text import text_of, trail_of, without_targets

# A name on the Hugging Face hub, a tokenizer.json or its folder, or a function that gives a
# text's tokens or their number.
Tokenizer = str | PathLike[str] | Callable[[str], int | Sized]

LONGEST_NAME = 1000  # of a title or heading, which every chunk below it repeats


# Count tokens as the user's model does.


def counter(tokenizer: Tokenizer) -> Callable[[str], int]:
    encode = tokenizer if callable(tokenizer) else _loaded(fspath(tokenizer))

    def count(text: str) -> int:
        tokens = encode(text)
        if hasattr(tokens, "keys"):  # a tokenizer of `transformers` gives its model's inputs
            raise OptionError("the tokenizer must give tokens or their number; try its `encode`")
        return len(tokens) if isinstance(tokens, Sized) else tokens

    return count


def _loaded(name: str) -> Callable[[str], Sized]:
    try:
        import tokenizers
    except ImportError:
        raise OptionError(
            "a named tokenizer needs the extra `tokenizers`: pip install '.[tokenizers]'"
        ) from None
    path = Path(name).expanduser()
    try:
        if path.exists() or path.suffix == ".json":
            file = path / "tokenizer.json" if path.is_dir() else path
            loaded = tokenizers.Tokenizer.from_file(str(file))
        else:
            loaded = tokenizers.Tokenizer.from_pretrained(name)
        compiled = loaded.compile()
    except Exception as error:  # the hub's client has errors of many kinds
        cause = " ".join(str(error).split())
        raise OptionError(f"cannot load the tokenizer {name}: {cause}") from None
    # Many files ask for both, and every text would then seem to have the same length.
    return lambda text: compiled.encode(text, padding=None, truncation=None)


# How large chunks are: in characters of their Markdown, or in tokens of their text.


class Part(NamedTuple):
    """What becomes a chunk."""

    headings: list[str]
    anchor: str
    start: int  # its offset in the page's Markdown
    markdown: str
    opens_section: bool = True


@dataclass(frozen=True)
class Sizing:
    size: int
    min_size: int = 0  # a smaller section joins its neighbour
    count: Callable[[str], int] | None = None  # of tokens

    @classmethod
    def of(cls, size: int | None, tokenizer: Tokenizer | None, min_size: int) -> "Sizing":
        """From what a user gave."""
        by_tokens = tokenizer is not None
        unit, least, default = ("tokens", 16, 256) if by_tokens else ("characters", 100, 2000)
        size = default if size is None else size
        if not least <= size <= 10**9:
            raise OptionError(f"size must be from {least} to {10**9:,} {unit}, not {size}")
        if not 0 <= min_size <= size:
            raise OptionError(f"min_size must be from 0 to the size, {size} {unit}, not {min_size}")
        return cls(size, min_size, None if tokenizer is None else counter(tokenizer))

    def parts(self, title: str, sections: Iterable[Section]) -> Iterator[Part]:
        parts = (part for section in sections for part in self._cut(title, section))
        return self._merged(title, parts) if self.min_size else parts

    def text(self, title: str, part: Part) -> str:
        return text_of(self._trail(title, part.headings), part.markdown)

    def _trail(self, title: str, headings: list[str]) -> list[str]:
        """It may take half of the tokens. Names in the middle give way first."""
        trail = trail_of(title, headings)
        while self.count and trail and self.count(" > ".join(trail)) > self.size // 2:
            if len(trail) > 2:
                trail = [trail[0], *trail[2:]]
            else:
                longest = max(trail, key=len)
                halved = (name[: len(name) // 2] if name == longest else name for name in trail)
                trail = [name for name in halved if name]
        return trail

    def _measure(self, title: str, part: Part) -> int:
        return self.count(self.text(title, part)) if self.count else len(part.markdown)

    def _cut(self, title: str, section: Section) -> list[Part]:
        headings = [heading[:LONGEST_NAME] for heading in section.trail]

        def cut(ruler: Ruler) -> list[Part]:
            texts = enumerate(split(section.blocks, ruler))
            return [Part(headings, section.anchor, *text, not number) for number, text in texts]

        if not (count := self.count):
            return cut(Ruler(self.size))
        special = count("")
        code = lru_cache(1024)(lambda text: count(text) - special)
        room = self.size - count(" > ".join(self._trail(title, headings)) + "\n\n")
        # Tokens do not quite add up when texts are joined, so each result is measured whole.
        while room > 0:
            parts = cut(Ruler(room, lambda text: code(without_targets(text)), code))
            excess = max((self._measure(title, part) for part in parts), default=0) - self.size
            if excess <= 0:
                return parts
            room -= min(max(excess, room // 16), room // 2 + 1)
        raise OptionError(f"{self.size} tokens leave no room for text with this tokenizer")

    def _merged(self, title: str, parts: Iterator[Part]) -> Iterator[Part]:
        """A section takes in only its siblings and what lies below, so no heading is lost."""
        if (held := next(parts, None)) is None:
            return
        parent = held.headings[:-1]
        for part in parts:
            is_near = part.headings[: len(parent)] == parent
            if held.opens_section and part.opens_section and is_near:
                joined = _joined(held, part)
                is_tiny = any(self._measure(title, one) < self.min_size for one in (held, part))
                if is_tiny and self._measure(title, joined) <= self.size:
                    held = joined
                    continue
            yield held
            # Text that goes on after a subsection has no heading of its own to keep.
            goes_on = held.headings[: len(part.headings)] == part.headings
            held, parent = part, part.headings if goes_on else part.headings[:-1]
        yield held


def _joined(first: Part, second: Part) -> Part:
    pairs = zip(first.headings, second.headings, strict=False)
    shared = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return first._replace(headings=shared, markdown=f"{first.markdown}\n\n{second.markdown}")
