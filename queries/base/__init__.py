"""The stored rows, who owns each of them, and what the requests cost. Only this looks across sessions."""
