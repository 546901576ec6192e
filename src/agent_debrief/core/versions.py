"""The version numbers that stores and reports carry."""

# The tables and columns of the store and of bundles. Raise it when those of a release gain one.
STORE_FORMAT = 3
# The keys and session rows of a dated report. Raise it when those of a release gain one.
REPORT_FORMAT = 3
# Raise it when a reader, the shell classifier or redaction gives other rows: files that still exist are read again.
READER_RULES = 5
# Earlier reading rules stored words by their shape. Their rows are put right wherever they turn up.
FIRST_VOUCHING_RULES = 3
# Raise it when a view judges the same rows differently: reports name it, to explain why their figures moved.
QUERY_RULES = 4
