"""`hivecrawl.extract` changes nothing that is shared with the rest of its caller's process."""

import subprocess
import sys

# The state is read at every call that a reading makes, so a change that is undone shows too.
PROGRAM = """
import csv, gc, locale, logging, os, signal, sys, warnings
import numpy, hivecrawl

def state():
    return (
        gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getrecursionlimit(),
        sys.getswitchinterval(), tuple(warnings.filters), tuple(logging.root.handlers),
        logging.root.level, csv.field_size_limit(), locale.setlocale(locale.LC_ALL),
    )

def slow_state():
    return dict(os.environ), signal.getsignal(signal.SIGINT), numpy.geterr(), list(sys.path)

before, seen = slow_state(), {state()}
sys.setprofile(lambda frame, event, _: event == "call" and seen.add(state()))
page = hivecrawl.extract(b"<div>Menu</div>" * 30 + b"<h1>Weir</h1><p>It leaked for ten years.")
sys.setprofile(None)
assert "leaked" in page.markdown and "hivecrawl.extraction.html.select.model" in sys.modules
assert len(seen) == 1, seen
assert slow_state() == before
"""


def test_reading_a_page_leaves_the_process_as_it_is():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
