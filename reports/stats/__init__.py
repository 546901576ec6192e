"""Rates, their intervals, and comparisons, with sessions as the unit."""
