"""Languages: telling them apart, their words, and their labels."""
