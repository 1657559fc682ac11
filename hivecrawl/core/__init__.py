"""Decisions and plain data, with no Scrapy, clock or socket."""
