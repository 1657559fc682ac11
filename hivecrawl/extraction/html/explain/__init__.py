"""Tell what a reading left out of a page. A crawl never runs this."""
