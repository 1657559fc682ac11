from hivecrawl.core.progress import Counts, Pace, duration


def test_no_time_is_promised_while_new_urls_keep_coming():
    pace = Pace(None)
    assert pace.words(0, Counts(0, 0, 1)) == ""
    assert pace.words(10, Counts(30, 30, 900)) == "3.0 URLs/s"
    assert pace.words(20, Counts(60, 60, 870)) == "3.0 URLs/s, about 5 min left"
    assert pace.words(21, Counts(63, 63, 1200)) == "3.0 URLs/s"


def test_the_cap_or_a_list_of_seeds_gives_the_total():
    capped, seeded = Pace(100), Pace(None, follows_links=False)
    for pace in (capped, seeded):
        pace.words(0, Counts(0, 0, 1))
    assert capped.words(20, Counts(20, 40, 900)) == "2.0 URLs/s, about 80 s left"
    assert seeded.words(20, Counts(2, 2, 6, has_all_seeds=False)) == "6.0 URLs/min"
    assert seeded.words(20, Counts(2, 2, 6)) == "6.0 URLs/min, about 60 s left"


def test_the_rate_is_the_recent_one_and_leaves_out_an_earlier_run():
    pace = Pace(None)
    pace.words(0, Counts(5000, 5000, 1))
    assert pace.words(1, Counts(5100, 5100, 1)) == "100.0 URLs/s"
    said = [pace.words(1 + n, Counts(5100 + n, 5100 + n, 1)) for n in range(60)]
    assert said[-1] == "1.0 URLs/s"


def test_durations():
    assert list(map(duration, (0.2, 300, 7500))) == ["1 s", "5 min", "2 h 5 min"]
