"""Named sets of options."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    # Many manuals link their pages only from a sidebar.
    "site": {
        "links": "all",
        "sitemaps": True,
        "listings": "follow",
        "views": "skip",
        "attachments": True,
        "max_depth": None,
        "max_pages": None,
        "max_pagination": None,
    },
    "docs": {
        "scope": "manual",
        "links": "all",
        "max_depth": None,
        "max_pages": None,
        "editions": "one",
    },
}

MAP_DEFAULTS = {"links": "all", "views": "skip", "max_depth": None, "max_pagination": None}

MIRROR_DEFAULTS: dict[str, Any] = {
    "links": "all",
    "assets": "site",
    "views": "skip",
    "learn": False,
    "max_depth": 100,
    "max_pages": 10_000,
    "max_pagination": None,
    "max_mb": 256,
    "timeout": 300,
    "expire": "PT2400H",
    "project": ".hivecrawl",
}
