"""The one error that users are meant to see."""


class InputError(ValueError):
    """A file or a setting cannot be used. The message is one plain sentence that names the cause."""


class AmbiguousLabel(InputError):  # noqa: N818
    """More than one column could hold the labels, and the user must say which."""
