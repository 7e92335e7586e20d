"""The files in a folder that no user means."""

_OF_FILE_MANAGERS = {"Thumbs.db", "desktop.ini", "__MACOSX"}


def is_hidden(name: str) -> bool:
    """Hidden files, Office's lock files, and what file managers leave behind."""
    return name.startswith((".", "~$")) or name in _OF_FILE_MANAGERS
