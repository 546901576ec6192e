"""What a shell command is and does, from its text and its output."""
