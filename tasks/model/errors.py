"""Failures that the user can act on. Each is shown as one message, without a traceback."""


class MeshmorphError(Exception):
    """The message names the cause and the remedy."""


class InputError(MeshmorphError):
    """A file is missing, damaged, ambiguous or past a limit."""


class SettingsError(MeshmorphError):
    """A setting is out of range or contradicts another."""


class GeometryError(MeshmorphError):
    """The meshes were read, but the method cannot be applied to them."""


class OutputError(MeshmorphError):
    """A result cannot be written."""


def require(condition: bool, message: str) -> None:
    """Refuse a setting unless the condition holds."""
    if not condition:
        raise SettingsError(message)
