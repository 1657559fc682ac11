"""Run a page in Chromium. The browser has no network: its caller fetches for it."""
