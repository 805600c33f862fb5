"""The website, its API, and the pages that are written to files."""
