"""The one error that this package raises."""


class DocumentError(Exception):
    """A document cannot be made. The message is a line or two, fit to show to its author."""
