"""A wheel holds `hivecrawl` alone. The egg that scrapyd-deploy builds also holds `settings`."""

import os
import sys

from setuptools import find_packages, setup

packages = find_packages(include=["hivecrawl", "hivecrawl.*"])
entry_points = {"console_scripts": ["hivecrawl = hivecrawl.cli.main:main"]}
options = {}

if "bdist_egg" in sys.argv:
    packages.append("settings")
    module = os.environ.get("HIVECRAWL_EGG_SETTINGS", "settings.scrapyd")
    entry_points["scrapy"] = [f"settings = {module}"]
    options["build"] = {"build_base": "build/egg"}  # or a later wheel would pick up `settings`

setup(packages=packages, entry_points=entry_points, options=options)
