"""Office files, e-books, CSV files and notebooks."""
