"""The review ledger: what people said of a job, kept apart from the measurements."""
