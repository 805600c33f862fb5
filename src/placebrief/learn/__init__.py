"""What users train: labels, scenes and keywords."""
