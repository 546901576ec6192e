"""What a shell command is and does, from its text and its output; and how its secrets are hidden."""
