"""Turns the questions' records into documents, one folder for each subject. `render/` shows them."""
