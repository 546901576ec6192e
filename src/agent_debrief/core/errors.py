"""The exceptions that cross between folders."""


class DebriefError(Exception):
    """Bad input or an unusable store. The message is one sentence that names the cause and the path."""


class BusyError(Exception):
    """Another writer holds the store, and the caller chose not to wait."""


class DamageError(DebriefError):
    """A file of the store is lost or no longer holds what was written, which `doctor --repair` puts right."""


class UnwritableError(DebriefError):
    """The store cannot be written, as on a full or read-only disk. It is as it was before."""
