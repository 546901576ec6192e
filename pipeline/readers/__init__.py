"""One reader for each runtime. Readers observe what only the text can tell, and then drop the text."""
