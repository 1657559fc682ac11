"""An age is written as the time that its markup gives, and nothing else is."""

import pytest

import hivecrawl
from tests.extraction.test_numbers_and_labels import written

TIME = "2026-03-04T09:30:00Z"
STORY = "<p>The crew checks the ramp, the lights and the radio before any vehicle comes aboard.</p>"


@pytest.mark.parametrize(
    "age",
    [
        "3 minutes ago",
        "about an hour ago",
        "less than a minute ago",
        "1 year, 2 months ago",
        "5h ago",
        "<b>3</b> days&nbsp;ago",
        "in 2 days",
        "just now",
        "Yesterday at 9:30 AM",
        "vor 3 Tagen",
        "il y a 2 heures",
        "hace un mes",
        "5 минут назад",
        "3日前",
        "2시간 전",
    ],
)
@pytest.mark.parametrize("tag", ["time datetime", "span title"])
def test_an_age_becomes_its_time(age, tag):
    html = f'<p>Mended <{tag}="{TIME}">{age}</{tag.split()[0]}> by the crew.'
    assert written(html).replace("**", "") == f"Mended {TIME} by the crew."


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            'Done <a title="2026-03-04 09:30">2 minutes</a> ago, by Ann',
            "Done 2026-03-04 09:30, by Ann",
        ),
        ('Neu vor <a title="04.03.2026 09:30">2 Tagen</a> hier', "Neu 04.03.2026 09:30 hier"),
        ('<a title="03/04/2026 09:30 AM">about 1 hour</a>\n ago', "03/04/2026 09:30 AM"),
        (f'<span class="age-mins" title="{TIME}">3 min.</span>', TIME),
        (f'A<time datetime="{TIME}"> fix of 2 days ago, by </time>Ann', f"A fix of {TIME}, by Ann"),
        (f'We spoke about <a title="{TIME}">2 days</a> ago', f"We spoke about {TIME}"),
    ],
)
def test_the_words_around_an_age_stay(html, text):
    assert written(f"<p>{html}") == text


@pytest.mark.parametrize(
    ("opening", "text"),
    [
        ('time datetime="2026-03-04"', "4 March"),
        ('time datetime="2026-03-04"', "today"),
        ('time datetime="2016"', "10 years ago"),
        ('time datetime="PT45M"', "45 minutes"),
        (f'time datetime="{TIME}"', "90 minutes"),
        (f'time datetime="{TIME}"', "Wednesday at 9:30"),
        (f'ins datetime="{TIME}"', "3 years ago"),
        ('a title="2026-03-04"', "3 days"),
        ('a title="2026-03-04"', "Why I left 3 years ago"),
        ('a title="Minutes of the meeting of 2026-03-04"', "3 days ago"),
        (f'a title="{TIME}"', "Read now"),
        (f'time datetime="{TIME}"', "Today's special"),
        (f'a title="{TIME}"', "Book in 2 minutes"),
        ("time", "3 minutes ago"),
    ],
)
def test_other_words_are_left_alone(opening, text):
    assert written(f"<p><{opening}>{text}") == text


def test_code_is_left_alone():
    assert "2 days ago" in written(f'<pre>Date: <span title="{TIME}">2 days ago</span></pre>')


@pytest.mark.parametrize(
    ("byline", "field"),
    [
        (f'<p class="meta">Posted <time datetime="{TIME}">AGE</time></p>', "published"),
        (f'<p class="meta">Updated <time datetime="{TIME}">AGE</time></p>', "modified"),
        (f'<p>By Ann Lee | <span class="date" title="{TIME}">AGE</span></p>', "published"),
    ],
)
def test_the_clock_changes_neither_text_nor_metadata(byline, field):
    ages = ("just now", "a minute ago", "9 hours ago", "yesterday", "2 years ago")
    pages = (f"<main><h1>Ferry</h1>{byline.replace('AGE', age)}{STORY}</main>" for age in ages)
    first, *later = (hivecrawl.extract(page.encode()) for page in pages)
    assert first.metadata[field] == "2026-03-04"
    assert all((one.markdown, one.metadata) == (first.markdown, first.metadata) for one in later)
