"""The error that bad input raises."""


class InputError(ValueError):
    """Data or settings that cannot be used. The message is one line, and names the cause."""


class UnknownLabels(InputError):
    """A later file has labels that training did not have."""
