"""The name of an API symbol, from its signature and its anchor."""

import re

_NAME = re.compile(r"[\w$]+(?:(?:\.|::|#)[\w$]+)*")
_CALLED = re.compile(rf"(?<![\w$.:#])({_NAME.pattern})(?:<[^()]*>)? ?\(")
_FLAG = re.compile(r"(?<![^\s,|])--?[\w?][\w-]*")
_LONGEST = 200  # of a signature, as far as it is read


def flags_in(signature: str) -> list[str]:
    """`-o, --output FILE` has two."""
    return _FLAG.findall(signature) if signature.startswith("-") else []


def name_of(signature: str, anchor: str = "") -> str:
    """As the signature spells it: `Path.glob` for `classmethod Path.glob(pattern)`."""
    signature = signature[:_LONGEST]
    if flags := flags_in(signature):
        return max(flags, key=len)
    ending = endings(anchor)[-1]
    if named := [name for name in _NAME.findall(signature) if endings(name)[-1] == ending]:
        return str(named[0])
    called = _CALLED.search(signature)
    return called[1] if called else signature


def endings(name: str) -> list[str]:
    """`os.path.join`, `path.join` and `join`."""
    return [name, *(name[mark.end() :] for mark in re.finditer(r"(?:\.|::|#)(?=.)", name))]
