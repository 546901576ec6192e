"""Finds out why a call failed, and the one name that the failure is about. The causes are in `causes/`."""
