"""Code whose colours alone say what is removed and what is added."""

Piece = tuple[str, str]  # text, and "+", "-" or ""


def as_diff(pieces: list[Piece]) -> str:
    """Empty if nothing is removed and no whole line is added: the marks are then mere emphasis."""
    lines = _lines(pieces)
    signs = [{sign for text, sign in line if text.strip()} for line in lines]
    if not any("-" in found or found == {"+"} for found in signs):
        return ""
    texts = ["".join(text for text, _ in line) for line in lines]
    marked = [(text, found - {""}) for text, found in zip(texts, signs, strict=True)]
    if _has_signs([(text, found) for text, found in marked if found]):
        return "\n".join(texts)
    written = []
    for line, text, found in zip(lines, texts, signs, strict=True):
        if len(found) > 1:
            written += [f"-{_without(line, '+')}", f"+{_without(line, '-')}"]
        else:
            written.append(f"{''.join(found) or ' '}{text}" if text else "")
    return "\n".join(written)


def _has_signs(marked: list[tuple[str, set[str]]]) -> bool:
    """An indented dash with no plus to match it is a list's item or an option."""
    may_indent = any("+" in found for _, found in marked)
    return all((text.lstrip() if may_indent else text)[0] in found for text, found in marked)


def _lines(pieces: list[Piece]) -> list[list[Piece]]:
    lines: list[list[Piece]] = [[]]
    for text, sign in pieces:
        first, *others = text.split("\n")
        lines[-1].append((first, sign))
        lines += [[(other, sign)] for other in others]
    return lines


def _without(line: list[Piece], left_out: str) -> str:
    return "".join(text for text, sign in line if sign != left_out)
