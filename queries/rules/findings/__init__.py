"""What can go wrong within one session. `NAME.sql` finds it, and `NAME.py` holds the rest of the rule."""
