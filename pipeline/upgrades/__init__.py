"""Brings what earlier releases stored into today's form. Nothing else knows what those got wrong."""
