"""The one exception that is meant for a person to read."""


class DebriefError(Exception):
    """Bad input or an unusable store. The message is one sentence that names the cause and the path."""
