"""The store: immutable Parquet files, published by replacing one manifest."""
