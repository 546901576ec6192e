"""Renders documents for the terminal and as Markdown or HTML, and records as JSON or CSV."""
