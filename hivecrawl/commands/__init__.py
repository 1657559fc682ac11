"""Scrapy commands, for COMMANDS_MODULE. They run only in a process that exists to crawl."""

import gc

gc.set_threshold(50_000)  # the imports that follow make much to walk, and no garbage
