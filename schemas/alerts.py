"""Alerts, and the settings that raise and deliver them."""

from schemas.values import Frozen


class AlertSettings(Frozen):
    pass
