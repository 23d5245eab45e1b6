"""The exception for invalid input."""


class InputError(ValueError):
    """Invalid ink, image, file or option. The message is written for the user."""
