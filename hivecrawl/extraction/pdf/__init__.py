"""PDF as Markdown. liteparse finds the blocks and their order; the rest mends what it finds."""
