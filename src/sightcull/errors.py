"""Every error is a `SightcullError` and also the built-in exception that fits it."""


class SightcullError(Exception):
    """The base of every error that sightcull raises."""


class FormatError(SightcullError, ValueError):
    """A file is damaged or inconsistent, or needs something that sightcull lacks."""


class GpuError(SightcullError, RuntimeError):
    """There is no graphics adapter or display, or it cannot do what was asked."""


class RemovedNodeError(SightcullError, ReferenceError):
    """A node was used after `remove()`, or after its scene was closed."""


class StaleFrameError(SightcullError, RuntimeError):
    """Later edits have made it impossible to answer for a frame's moment."""


class ThreadGuardError(SightcullError, RuntimeError):
    """A process group or a thread tried to change what is not its own."""


class BadValueError(SightcullError, ValueError):
    """An argument has a wrong value or shape."""


class BadTypeError(SightcullError, TypeError):
    """An argument has a wrong type."""


class BadIndexError(SightcullError, IndexError):
    """An index or id names nothing."""


class ClosedError(SightcullError, RuntimeError):
    """A scene or renderer was used after `close()`."""


class MissingFileError(FormatError, FileNotFoundError):
    """A file, or one that it refers to, does not exist."""


class MissingExtraError(FormatError, ImportError):
    """A file or an adapter needs an optional dependency that is not installed."""


class SightcullWarning(UserWarning):
    """Part of the input was passed over, and the rest works."""
