"""The errors that nnsim raises on purpose."""


class NnsimError(Exception):
    """Bad input or divergence. The message names the cause, in words fit to show to a user."""


class Cancelled(Exception):
    """Ends slow work whose result nobody wants any more."""
