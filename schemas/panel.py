"""The `[panel]` table of `mediawatch.toml`."""

from schemas.values import Frozen


class PanelSettings(Frozen):
    pass
