"""The record: an append-only, hash-chained log in SQLite."""
