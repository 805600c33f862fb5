"""Pure functions from stored results to what a brief says."""
