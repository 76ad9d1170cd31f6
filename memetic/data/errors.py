"""The one error that bad input raises."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message is one line, and names the cause."""
