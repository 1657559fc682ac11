"""Read the file that `sync` keeps a library by. Every mistake is named with its line.

Values are read as text and left to the options model, as flags are. So `1.10` stays a version and
`no` a word, and no variable's value can pass for YAML.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from hivecrawl.core.decoding import text_to_unicode
from hivecrawl.core.errors import OptionError
from hivecrawl.core.options.model import canonical, make_options
from hivecrawl.core.urls.seeds import first_seed, locate
from hivecrawl.library.folder import LONGEST_NAME, checked, folded, key_of

_KEYS = ("library", "defaults", "sources")
_EXAMPLE = "such as `docs: {url: https://example.org/docs/, preset: docs}`"
_VARIABLE = re.compile(r"\$(\$?)\{(?:([A-Za-z_]\w*)(?::-([^}]*))?\})?", re.ASCII)
_NOT_HERE = ("project", "database")
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_DEEPEST = 20  # an alias may contain itself

Pairs = dict[str, tuple[yaml.Node, yaml.Node]]  # each key's node, and its value's


class Declared(NamedTuple):
    name: str
    version: str
    options: dict[str, Any]  # with their secrets


class SourceFile(NamedTuple):
    path: Path
    library: Path
    sources: list[Declared]  # those that were asked for
    keys: set[str]  # of every source in the file


def read_source_file(
    path: Path, environment: Mapping[str, str], only: Collection[str] = ()
) -> SourceFile:
    """With `only`, the other sources' options are not read, so their variables may be unset."""
    try:
        text = text_to_unicode(None, path.read_bytes())[1]
    except OSError as error:
        raise OptionError(f"cannot read {path}: {error.strerror}") from None
    return _Reader(path, environment).read(text, only)


class _Reader:
    def __init__(self, path: Path, environment: Mapping[str, str]) -> None:
        self._path, self._environment = path, environment
        self._folder = path.absolute().parent
        self._used: dict[str, str] = {}  # variables' names, by their values

    def read(self, text: str, only: Collection[str]) -> SourceFile:
        root = self._compose(text)
        top = self._pairs(root, f"the file must have the keys {', '.join(_KEYS)}")
        for name, (key, _) in top.items():
            if name not in _KEYS and not name.startswith("x-"):  # as Compose keeps anchors
                raise self._mistake(key, f"unknown key {name!r}; {_nearest(name, _KEYS)}")
        library = self._value(top["library"][1]) if "library" in top else None
        if not library or not isinstance(library, str):
            place = top["library"][0] if "library" in top else root
            raise self._mistake(place, "name the library's folder, as in `library: kb`")
        told = f"`sources` must hold names with their options, {_EXAMPLE}"
        if "sources" not in top or not (named := self._pairs(top["sources"][1], told)):
            raise self._mistake(top.get("sources", (root,))[0], told)
        defaults = self._options(top["defaults"][1]) if "defaults" in top else {}
        for name in only:
            if folded(name) not in map(folded, named):
                raise OptionError(f"{self._path} has no source {name!r}; {_nearest(name, named)}")
        sources, keys = [], set[str]()
        for name, (key, value) in named.items():
            given = defaults | self._options(value)
            version = self._version(given.pop("version")[1]) if "version" in given else ""
            with self._at(key):
                if (folder := key_of(_label(name, "name"), version)) in keys:
                    raise OptionError(f"{name} is here twice; names ignore case")
            keys.add(folder)
            if not only or folded(name) in map(folded, only):
                sources.append(Declared(name, version, self._checked(key, given)))
        return SourceFile(self._path, self._folder / Path(library).expanduser(), sources, keys)

    def _compose(self, text: str) -> yaml.Node:
        try:
            root: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:  # its own text would quote the line
            line = error.problem_mark.line if error.problem_mark else 0
            hint = "; indent with spaces" if "\\t" in str(error.problem) else ""
            if "flow" in str(error.context):
                hint = "; within { } or [ ], put a value that has ${ }, ? or a comma in quotes"
            raise self._mistake(line, f"not YAML: {error.problem}{hint}") from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position)
            raise self._mistake(line, "not YAML: it has a control character") from None
        except RecursionError:
            raise self._mistake(0, "it nests too deep") from None
        if root is None:
            raise self._mistake(0, "it is empty; it needs `library` and `sources`")
        return root

    def _pairs(self, node: yaml.Node, otherwise: str, depth: int = 0) -> Pairs:
        if node.tag == _NULL:
            return {}
        if not isinstance(node, yaml.MappingNode) or depth > _DEEPEST:
            raise self._mistake(node, otherwise)
        merged, own = Pairs(), Pairs()
        for key, value in node.value:
            if key.tag == _MERGE:
                for part in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    merged = self._pairs(part, otherwise, depth + 1) | merged
            elif not isinstance(key, yaml.ScalarNode):
                raise self._mistake(key, otherwise)
            elif key.value in own:
                raise self._mistake(key, f"{key.value} is here twice")
            else:
                own[key.value] = key, value
        return merged | own

    def _options(self, node: yaml.Node) -> Pairs:
        """By their declared names. A source may also be just its URL, or a list of them."""
        if node.tag != _NULL and not isinstance(node, yaml.MappingNode):
            return {"url": (node, node)}
        found = Pairs()
        for typed, pair in self._pairs(node, "options are lines of `name: value`").items():
            with self._at(pair[0]):
                (name,) = [typed] if typed == "version" else canonical({typed: None})
                if name in _NOT_HERE:
                    raise OptionError(f"{name} cannot be set: each source is kept in the library")
            found[name] = pair
        return found

    def _version(self, node: yaml.Node) -> str:
        version = self._value(node)
        with self._at(node):
            return _label(str(version), "version") if version else ""

    def _checked(self, source: yaml.Node, given: Pairs) -> dict[str, Any]:
        # HIVECRAWL_HEADERS would go to the hosts of every source.
        options: dict[str, Any] = {"headers": ()}
        for name, (key, node) in given.items():
            options[name] = value = self._value(node)
            with self._at(key):
                if name == "login_password" and not _is_variable(node):
                    raise OptionError(
                        "a password must come from a variable, as in ${WIKI_PASSWORD}"
                    )
                if name == "seeds" and value == "-":
                    raise OptionError("seeds must name a file")
                self._check_one(name, value)
        with self._at(source):
            whole = make_options(options)
            if not (whole.url or whole.seeds):
                raise OptionError(f"{source.value} needs a url, {_EXAMPLE}")
        return options

    def _check_one(self, name: str, value: Any) -> None:
        """A fault that depends on another option is left for the source as a whole."""
        try:
            alone = make_options({name: value})
        except OptionError as error:
            if str(error).startswith((f"{name}=", f"{name}:")):
                raise
            return
        for text in alone.url:
            if not text.startswith("+"):
                first_seed(locate(text, self._folder))

    def _value(self, node: yaml.Node, depth: int = 0) -> Any:
        if depth > _DEEPEST:
            raise self._mistake(node, "it nests too deep")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            pairs = self._pairs(node, "its keys must be names")
            return {name: self._value(value, depth + 1) for name, (_, value) in pairs.items()}
        with self._at(node):
            return None if node.tag == _NULL else _VARIABLE.sub(self._expanded, node.value)

    def _expanded(self, found: re.Match[str]) -> str:
        escape, name, default = found.groups()
        if escape:
            return found[0][1:]
        if not name:
            raise OptionError(
                "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${"
            )
        if value := self._environment.get(name):
            self._used[value] = name
            return value
        if default is None:
            raise OptionError(f"the variable {name} is not set, or is empty")
        return default

    @contextmanager
    def _at(self, node: yaml.Node) -> Iterator[None]:
        """An error may quote a value, so each variable in it is given by its name."""
        try:
            yield
        except OptionError as error:
            told = str(error)
            for value in sorted(self._used, key=len, reverse=True):
                quoted = "|".join(map(re.escape, (value, repr(value)[1:-1])))
                whole = rf"(?<!\w)(?:{quoted})(?!\w)" if len(value) < 4 else quoted
                told = re.sub(whole, f"${{{self._used[value]}}}", told)
            raise self._mistake(node, told) from None

    def _mistake(self, place: yaml.Node | int, told: str) -> OptionError:
        line = place if isinstance(place, int) else place.start_mark.line
        return OptionError(f"{self._path}, line {line + 1}: {told}")


def _label(text: str, what: str) -> str:
    if len(text) > LONGEST_NAME:
        raise OptionError(f"a {what} may have {LONGEST_NAME} characters")
    return checked(text, what)


def _is_variable(node: yaml.Node) -> bool:
    found = isinstance(node.value, str) and _VARIABLE.fullmatch(node.value)
    return bool(found and found[2] and not found[1] and not found[3])


def _nearest(name: str, known: Collection[str]) -> str:
    near = get_close_matches(name, known, n=1)
    return f"did you mean {near[0]}?" if near else f"there is {', '.join(known)}"
