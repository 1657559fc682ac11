"""The processes that read bodies."""
