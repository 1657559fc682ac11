"""The library. Each crawl runs in a process of its own, since Twisted starts only once."""
