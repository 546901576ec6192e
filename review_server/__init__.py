"""The review form and pages, served on loopback."""
