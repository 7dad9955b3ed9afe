"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file or a setting cannot be used. The message is one plain sentence that names the cause."""
