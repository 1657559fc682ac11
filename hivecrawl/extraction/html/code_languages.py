"""The language of a code block, as highlighters declare it."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from hivecrawl.core.platforms import PLATFORMS
from hivecrawl.extraction.html.patterns import lazy_pattern
from hivecrawl.extraction.html.tags import names

# Believed even as a bare class or label.
KNOWN_LANGUAGES = names(
    "bash c c# c++ clojure console cpp csharp css dart diff dockerfile elixir erlang go graphql"
    " groovy haskell hcl html ini java javascript js json jsx julia kotlin latex lua makefile"
    " markdown matlab mermaid nginx objectivec ocaml perl php powershell py python r ruby rust"
    " scala scss sh shell sql swift toml ts tsx typescript xml yaml yml zig zsh"
    " awk cmake crystal elm fortran fsharp glsl gradle http kt lisp nim nix pgsql protobuf rb"
    " scheme solidity svelte tcl terraform vbnet verilog vhdl vue wasm"
)
_ATTRIBUTES = (
    "data-language",
    "data-lang",
    "data-code-language",
    "data-enlighter-language",
    "data-highlight-language",
    "data-mode-id",
    "language",
)
_PREFIXES = (
    "language-",
    "lang-",
    "lang:",
    "highlight-source-",
    "highlight-text-",
    "highlight-",
    "src-",
    "hl-",
    *(prefix for platform in PLATFORMS for prefix in platform.language_prefixes),
)
_IN_CLASS = lazy_pattern(
    rf"(?:(?<!\S)(?:{'|'.join(map(re.escape, _PREFIXES))})"
    r"|brush:\s*|sourceCode\s+|syntaxhighlighter\s+)([\w+#.-]+)"
)
_NAME = re.compile(r"[\w+#.-]{1,30}")
_NO_LANGUAGE = names("default none plain plaintext undefined auto nohighlight wrapper generic")
_ALIASES = {"ipython": "python", "ipython3": "python", "html-basic": "html"}
_WRAPPERS = 3


def language_of(block: LexborNode) -> str:
    """Named on the block, on its <code>, or on a wrapper close around it."""
    own = [node for node in (block.css_first("code"), block) if node is not None]
    nodes = own.copy()
    while len(nodes) < len(own) + _WRAPPERS and (up := nodes[-1].parent) and up.tag != "body":
        nodes.append(up)
    for place, node in enumerate(nodes):
        attributes = node.attributes
        name = attributes and _declared(attributes, is_own=place < len(own))
        if name and _NAME.fullmatch(name := name.lower()):
            return "" if name in _NO_LANGUAGE else _ALIASES.get(name, name)
    return ""


def _declared(attributes: dict[str, str | None], is_own: bool) -> str | None:
    get = attributes.get
    for name in _ATTRIBUTES:
        if attributes.get(name):
            return attributes[name]
    return _by_class(get("class") or "", get("data-syntaxhighlighter-params"), get("lang"), is_own)


@lru_cache(maxsize=256)  # a site's code blocks have the same few classes
def _by_class(classes: str, settings: str | None, lang: str | None, is_own: bool) -> str | None:
    if found := _IN_CLASS.search(f"{classes} {settings}"):
        return found[1]
    words = [*classes.replace("sp-", "").split(), lang] if is_own else []
    return next((word for word in words if word in KNOWN_LANGUAGES), None)
