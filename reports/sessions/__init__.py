"""Lists of sessions, and one session's analysis and story."""
