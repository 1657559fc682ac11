"""The frontier: one table of a run's URLs, which nodes claim and commit."""
