"""Where money or time keeps going. `NAME.sql` finds each time it does, and `NAME.py` holds the rest of the rule."""
