"""The only writer of a person's files: where a change goes, how it is made and taken back, and the journal."""
