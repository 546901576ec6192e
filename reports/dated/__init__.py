"""The dated report: its figures, its three formats, and its folder."""
