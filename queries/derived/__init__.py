"""The tables that hold the same rows for a session whichever others are present, and their cache."""
