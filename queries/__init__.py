"""Every rule and figure, as SQL over the stored rows."""
