"""placebrief beside what a user would otherwise pick."""
