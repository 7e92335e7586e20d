"""The three ways to fail. Each message says what was wrong and what to do about it."""


class UnreadableError(Exception):
    """The input is at fault. Its item is rejected with this reason, and the rest go on."""


class UsageError(Exception):
    """The call or a setting is wrong."""


class ServiceError(Exception):
    """Something that mediawatch depends on failed. No item is to blame."""
