"""PDF as Markdown. PDFium gives the words, liteparse the blocks, and each is checked by the other."""
