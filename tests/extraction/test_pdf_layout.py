"""Pages on which one of the two readings goes wrong."""

import random
import re
from collections import Counter

import pytest

import hivecrawl
from hivecrawl.extraction.pdf.grid import checked
from hivecrawl.extraction.pdf.layout import Text as CellText
from hivecrawl.extraction.pdf.page_model import Box, Word, run_of
from tests.support.pdfs import CHINESE, LIGATURE, MAPPED, UNMAPPED, Text, lines, pdf

PROSE = (
    "The keeper opens the hive in spring and looks at every frame for eggs and stores.\n"
    "A colony that has too little of either is fed with syrup until the willows bloom."
)
STATES = [
    ["State", "Permits", "Rifles"],
    ["Alaska", "209", "3,062"],
    ["Arizona", "2,303", "12,382"],
    ["Colorado", "4,144", "-19"],
    ["Delaware", "204", "2,152"],
]


def read(*pages, **options):
    return hivecrawl.extract(pdf(pages, **options), content_type="application/pdf")


def markdown(*pages, **options):
    return read(*pages, **options).markdown


def cells(rows, top=200, step=12, left=72, width=90):
    return [
        Text(top + step * y, cell, left + width * x)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    ]


def table(rows):
    return "\n".join(f"| {' | '.join(r)} |" for r in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def column(name, left, top=150, count=8):
    text = "\n".join(f"and the {name} column goes on with its line {n}" for n in range(count))
    return lines(top, text, left)


def leftward(top, seen, right=500):
    """`seen` lists the glyphs from right to left."""
    return Text(top, seen[::-1], right - 5 * len(seen), MAPPED)


@pytest.mark.parametrize("order", ["rows", "columns"])
def test_a_table_keeps_its_rows_in_whichever_order_it_is_drawn(order):
    texts = sorted(cells(STATES), key=lambda text: text.left if order == "columns" else 0)
    assert table(STATES) in markdown(lines(120, PROSE) + texts)


def test_an_empty_cell_keeps_its_column():
    rows = [*STATES[:2], ["Arizona", "", "12,382"], *STATES[3:]]
    assert table(rows) in markdown(cells(rows))


def test_cells_of_several_lines_are_not_interleaved():
    texts = cells([["Name", "", "Duty"]])
    for top, name in (220, "Chair of the"), (250, "Clerk to the"):
        texts += lines(top, f"{name}\nparish council") + lines(top, "signs all the\nminutes", 252)
    text = markdown(texts)
    assert "| Chair of the parish council | signs all the minutes |\n| Clerk to the parish" in text


def test_figures_that_are_not_in_columns_stay_plain_lines():
    places = [(72, 110, 150), (72, 300, 400), (200, 240, 480), (340, 440, 520)]
    texts = [
        Text(200 + 14 * y, f"{y}{x}7", left)
        for y, row in enumerate(places)
        for x, left in enumerate(row)
    ]
    assert markdown(texts).split("\n\n") == [
        "007 017 027",
        "107 117 127",
        "207 217 227",
        "307 317 327",
    ]


@pytest.mark.parametrize(
    ("second", "is_sound"), [(("Arizona", "2,303"), False), (("and its islands", ""), True)]
)
def test_a_grid_is_refused_if_it_merges_rows_but_not_if_a_cell_wraps(second, is_sound):
    rows = [("State", "Permits"), ("Alaska", "209"), second]
    runs = [
        run_of([Word(text, 100 * x, 100 * x + 50, size=10, baseline=12 * y + 10)], 2 * y + x)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
        if text
    ]
    head = [CellText(rows[0][x], Box(100 * x, 0, 100 * x + 90, 12)) for x in (0, 1)]
    body = [
        CellText(f"{rows[1][x]} {second[x]}", Box(100 * x, 12, 100 * x + 90, 36)) for x in (0, 1)
    ]
    assert bool(checked([head, body], runs)) == is_sound


@pytest.mark.parametrize("is_drawn_across", [False, True])
def test_columns_are_not_interleaved(is_drawn_across):
    texts = column("left", 72) + column("right", 270)
    text = markdown(sorted(texts, key=lambda text: text.top * is_drawn_across))
    assert text.rindex("left") < text.index("right") and "|" not in text


def test_a_paragraph_is_read_to_its_end_before_the_sidebar_in_it():
    body = column("main", 72, count=4) + lines(
        198, f"{PROSE.lower()} {'and on ' * 6}".replace("\n", " and so it goes on past it\n")
    )
    text = markdown(body + lines(150, "Did you know\nthat bees dance\nin the dark?", 330))
    assert "line 3 the keeper opens" in text and "that bees dance in the dark?" in text


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_a_page_that_is_shown_sideways_reads_as_an_upright_one(rotate):
    texts = lines(120, PROSE) + cells(STATES)
    assert markdown(texts, rotate=rotate) == markdown(texts)


def test_text_that_is_drawn_sideways_reads_as_upright_text():
    texts = lines(120, PROSE) + cells(STATES)
    turned = [text._replace(top=792 - text.left, left=text.top, turns=1) for text in texts]
    assert markdown(turned) == markdown(texts)


def test_a_sideways_page_late_in_a_long_file_keeps_its_table():
    turned = [text._replace(top=792 - text.left, left=text.top, turns=1) for text in cells(STATES)]
    assert markdown(*[[]] * 101, turned) == table(STATES)


def test_a_stamp_along_the_edge_stays_out_of_the_paragraph():
    text = markdown([Text(300, "Received on 3 May", 40, turns=1), *lines(200, PROSE)])
    assert text.split("\n\n") == [PROSE.replace("\n", " "), "Received on 3 May"]


def test_turned_column_heads_stay_in_their_table():
    heads = [Text(188, name, 170 + 90 * x, turns=1) for x, name in enumerate(STATES[0][1:])]
    assert table([["", *STATES[0][1:]], *STATES[1:]]) in markdown(heads + cells(STATES[1:]))


@pytest.mark.parametrize(
    ("before", "raised", "after", "written"),
    [
        ("83,190,556", "2", "", "83,190,556²"),
        ("10", "-3", "", "10⁻³"),
        ("up to 2", "1", "⁄4 inch", "up to 2 1⁄4 inch"),
        ("the 21", "st", "", "the 21st"),
    ],
)
def test_raised_text_does_not_join_its_number(before, raised, after, written):
    left = 72 + 5 * len(before)
    texts = [Text(200, before, font=MAPPED), Text(196.5, raised, left, MAPPED, 6)]
    assert markdown([*texts, Text(200, after, left + 3 * len(raised), MAPPED)]).endswith(written)


def test_a_space_of_no_width_is_no_space():
    assert markdown([Text(200, "nps .gov/2 .5", state="-2.5 Tw"), *lines(230, PROSE)]).startswith(
        "nps.gov/2.5"
    )


@pytest.mark.parametrize("line", ["-5 degrees at dawn", "− 7 degrees at dawn"])
def test_a_minus_sign_is_no_bullet(line):
    assert markdown([*lines(150, PROSE), Text(200, line, font=MAPPED)]).endswith(line)


def test_a_drop_cap_begins_its_word():
    rest = lines(200, "nce upon a time there was a hive\nthat stood at the edge of a wood.", 94)
    assert "Once upon a time there" in markdown([Text(212, "O", size=30), *rest])


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("בשעה שבע, והצוות בודק.", "בשעה שבע, והצוות בודק."),
        ("בשעה 03:01 )בחדר 21( עם elgooG maeT.", "בשעה 10:30 (בחדר 12) עם Team Google."),
        (f"ا{LIGATURE[0]}سم و{LIGATURE} شيء، 05.052,1 ريال", "الاسم ولا شيء، 1,250.50 ريال"),
    ],
)
def test_right_to_left_text_is_in_reading_order(seen, meant):
    assert markdown([leftward(200, seen)]).lstrip("# ") == meant


def test_a_right_to_left_table_begins_at_the_right():
    rows = [["עיר", "שנה"], ["חיפה", "1918"], ["עכו", "1799"]]
    seen = [[cell if cell.isalpha() else cell[::-1] for cell in row] for row in rows]
    texts = [
        leftward(200 + 14 * y, c, 500 - 90 * x)
        for y, row in enumerate(seen)
        for x, c in enumerate(row)
    ]
    assert markdown(texts) == table(rows)


def test_a_hebrew_phrase_leaves_its_english_sentence_in_order():
    text = markdown([Text(200, f"They say {'שלום עולם'[::-1]} (hello) to all.", font=MAPPED)])
    assert text.endswith("They say שלום עולם (hello) to all.")


def test_a_filled_form_has_each_value_after_its_label():
    texts = cells([["Name:", "", "Town:"], ["Password:"]], step=30)
    texts += [Text(200, "Oslo", 285, field="/FT /Tx"), Text(200, "Alice", 105, field="/FT /Tx")]
    texts += [Text(230, "secret", 125, field="/FT /Tx /Ff 8192")]
    text = markdown(lines(120, PROSE) + texts)
    assert "Name: Alice Town: Oslo" in text and "secret" not in text


def test_chinese_in_a_font_that_is_not_embedded_is_kept():
    sentence = "这是一个测试文件，包含中文字符。"
    document = read([*lines(150, PROSE), Text(200, sentence, font=CHINESE)])
    assert sentence in document.markdown and not document.metadata["missing_pages"]


def test_vertical_lines_are_read_from_the_right():
    verses = "春眠不觉晓", "处处闻啼鸟"
    texts = [
        Text(200 + 10 * y, c, 300 - 15 * x, CHINESE)
        for x, v in enumerate(verses)
        for y, c in enumerate(v)
    ]
    assert re.sub(r"[#\s]", "", markdown(texts)) == "".join(verses)


def test_a_page_that_cannot_be_decoded_is_named_and_a_file_of_them_is_refused():
    garbled = lines(200, PROSE, font=UNMAPPED)
    document = read(lines(200, PROSE), garbled)
    assert (document.markdown, document.metadata["missing_pages"]) == (
        PROSE.replace("\n", " "),
        [2],
    )
    assert "cannot be decoded" in read(garbled).reason


def test_one_unknown_symbol_does_not_make_a_page_missing():
    assert not read([Text(200, "*", 60, UNMAPPED), *lines(200, PROSE)]).metadata["missing_pages"]


def test_text_under_an_invisible_copy_is_read_once_and_an_invisible_text_alone_is_read():
    unseen = [
        t._replace(state="3 Tr", left=75, size=9.6) for t in lines(201, PROSE.replace("e", "c"))
    ]
    assert markdown(lines(200, PROSE) + unseen) == PROSE.replace("\n", " ")
    assert markdown(unseen).startswith("Thc kccpcr")


def test_a_short_file_keeps_its_footer_but_not_its_page_number():
    text = markdown([*lines(200, PROSE), Text(750, "Charity no. 1234"), Text(770, "1", 300)])
    assert text.endswith("bloom.\n\nCharity no. 1234")


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost_or_doubled_wherever_it_stands(seed):
    chance, texts = random.Random(seed), []
    for n in chance.sample(range(5 * 30), 70):
        words = [
            f"{chance.choice(['w', 'W', '', '7'])}{n:03}{k}" for k in range(chance.randint(1, 3))
        ]
        top, left = 200 + 13 * (n // 5) + chance.choice([0, 0, 4]), 40 + 110 * (n % 5)
        texts.append(
            Text(
                top,
                " ".join(words),
                left + chance.choice([0, 0, 9]),
                size=chance.choice([9, 9, 11]),
            )
        )
    texts.sort(key=chance.choice([lambda t: t.top, lambda t: t.left, lambda t: 0]))
    drawn = Counter(word for text in texts for word in text.text.split())
    assert Counter(re.findall(r"\w+", markdown(texts))) == drawn
