"""For an egg on Scrapyd."""

import sys
from pathlib import Path

from settings.checkout import *  # noqa: F403

# Scrapyd puts the egg last on the path, where an installed hivecrawl would silently shadow it.
sys.path.insert(0, str(Path(__file__).parents[1]))

HIVECRAWL_SUMMARY = False  # it goes to the job's log instead
