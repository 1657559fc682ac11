"""PDF as Markdown. PDFium gives the words and liteparse the blocks; each checks the other."""
