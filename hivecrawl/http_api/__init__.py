"""An HTTP server for the applications that speak Firecrawl's API."""
