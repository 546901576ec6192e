"""Shapes query results and renders them."""
