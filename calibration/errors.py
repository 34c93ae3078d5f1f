"""The one error that this package raises on purpose."""


class CalibrationError(ValueError):
    """A photo or file cannot be used. The message is one sentence that names the cause and the remedy."""
