"""Finds transcripts, reads them into flat rows, and owns the store."""
