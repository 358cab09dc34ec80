"""The two ways in which input is turned away."""


class ClaimError(ValueError):
    """Bad input: the message names the cause and, where it can, the place and the cure."""


class Rejected(ValueError):
    """A step of a certificate does not hold."""
