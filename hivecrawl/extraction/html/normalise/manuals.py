"""Placeholder."""

from selectolax.lexbor import LexborHTMLParser


def plain_manuals(tree: LexborHTMLParser) -> None:
    pass
