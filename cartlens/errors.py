"""Errors that are shown to the user as they are, with no traceback."""


class CartlensError(Exception):
    """The message names the cause and the remedy."""


class InputError(CartlensError):
    """A log, model file, study or setting cannot be used."""


class NotEnoughData(CartlensError):
    """The input is sound, but holds too little to answer the question."""


def first_line(error: BaseException) -> str:
    """What a library said, short enough to quote in a sentence."""
    return str(error).partition("\n")[0][:300].rstrip(". ") or type(error).__name__
