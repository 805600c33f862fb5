"""The library's tables, queries and migrations."""
