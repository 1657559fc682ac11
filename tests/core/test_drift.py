import pytest

from hivecrawl.core.drift import differ_only_in_drift

TABLE = "| Topic | {} |\n| --- | --- |\n| Tides | {} |"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Posted 3 minutes ago by Ada", "Posted about an hour ago by Ada"),
        ("Edited just now", "Edited 2 days, 3 hours ago"),
        ("Asked yesterday · 999 views", "Asked 2d ago · 1.2k views"),
        ("**Views:** 1,204", "**Views:** 1,377"),
        ("This page has been accessed 1 time.", "This page has been accessed 12 times."),
        ("vor 3 Minuten", "vor einer Stunde"),
        ("5 минут назад", "2 часа назад"),
        ("3分钟前 阅读(12)", "2小时前 阅读(40)"),
        (TABLE.format("Views", "12"), TABLE.format("Views", "1,200")),
        (TABLE.format("Age", "5 min."), TABLE.format("Age", "3 hours")),
    ],
)
def test_ages_and_counters_are_no_change(old, new):
    assert differ_only_in_drift(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("€12, listed 3 days ago", "€15, listed 4 days ago"),
        ("Version 1.2, 3 days ago", "Version 1.3, 4 days ago"),
        ("Boil for 3 minutes.", "Boil for 5 minutes."),
        ("The ice left 10,000 years ago.", "The ice left 12,000 years ago."),
        ("Up to 10,000 page views", "Up to 20,000 page views"),
        ("10,000 views per month", "5,000 views per month"),
        ("Run `git log --since '2 days ago'`", "Run `git log --since '3 days ago'`"),
        ("```\ndate -d '2 days ago'\n```", "```\ndate -d '3 days ago'\n```"),
        (TABLE.format("Age", "34"), TABLE.format("Age", "35")),
        (TABLE.format("Replies", "3"), TABLE.format("Replies", "4")),
        ("Posted 3 days ago", "Posted 3 days ago\n\nSolved."),
    ],
)
def test_other_numbers_are_a_change(old, new):
    assert not differ_only_in_drift(old, new)
