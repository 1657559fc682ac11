"""What anydoc's model has no place for, and how it gets past the parser.

Each format's module revises the file before it is parsed. It marks text with Unicode's
noncharacters, which are set aside for such use, and anydoc_html.py turns the marks into HTML.
"""

from bisect import bisect_left
from dataclasses import dataclass, field

RAISED, LOWERED, LEVEL = "\ufdd0", "\ufdd1", "\ufdd2"  # each holds until the next, in a paragraph
ROW_LINKS = "\ufdd3"  # begins a cell that was added to a row, and holds an index of `row_links`
SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}


@dataclass
class Extras:
    """What was read from the file beside the parser."""

    # Paragraphs of text boxes, by the name of their sheet. Those under "" end the document.
    boxes: dict[str, list[str]] = field(default_factory=dict)
    # URLs, by how many visible columns their cell lies before the added one.
    row_links: list[dict[int, str]] = field(default_factory=list)
    struck_is_raised: bool = False

    def link_cells(
        self, links: dict[tuple[int, int], str], column: int, hidden_columns: set[int]
    ) -> dict[int, str]:
        """For each row with links, the text of a cell to add in `column`, after all others.

        The linked cells stay as they are, so the parser still formats their numbers and dates.
        """
        visible = [each for each in range(column) if each not in hidden_columns]
        rows: dict[int, dict[int, str]] = {}
        for (row, linked), url in links.items():
            if linked < column and linked not in hidden_columns:
                rows.setdefault(row, {})[len(visible) - bisect_left(visible, linked)] = url
        first = len(self.row_links)
        self.row_links += rows.values()
        return {row: f"{ROW_LINKS}{index}" for index, row in enumerate(rows, first)}
