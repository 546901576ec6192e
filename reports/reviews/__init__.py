"""People's reviews, and their summary."""
