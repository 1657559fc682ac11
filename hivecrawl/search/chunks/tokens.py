"""Count tokens as the user's model does."""

from collections.abc import Callable, Sized
from os import PathLike, fspath
from pathlib import Path

from hivecrawl.core.errors import OptionError

# A name on the Hugging Face hub, a tokenizer.json or its folder, or a function that gives a
# text's tokens or their number.
Tokenizer = str | PathLike[str] | Callable[[str], int | Sized]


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
