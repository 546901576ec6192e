"""What `doctor` finds and repairs."""
