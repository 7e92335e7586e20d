"""The settings of the audit trail."""

from schemas.values import Frozen


class AuditSettings(Frozen):
    pass


class Retention(Frozen):
    pass
