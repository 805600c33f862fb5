"""What marks the satisfied and the dissatisfied guests of a market."""
