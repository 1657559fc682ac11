"""The frontier, responses and documents, in SQLite or PostgreSQL: one code path."""
