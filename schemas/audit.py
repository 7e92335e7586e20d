"""The settings of the audit trail."""

from pathlib import Path

from pydantic import NonNegativeFloat, PositiveFloat, SecretStr

from schemas.values import Frozen


class AuditSettings(Frozen):
    key_file: Path | None = None
    """The Ed25519 key that signs the log, as PEM. Unset, `signing.key` in the home, made on first use."""
    auditor_url: SecretStr | None = None
    """The login that `sql` uses. Unset, that of the auditor's role which mediawatch made."""
    reserve_gb: NonNegativeFloat = 2
    """Intake stops while the disk of the home or the media store has less than this free."""


class Retention(Frozen):
    unflagged_media_days: PositiveFloat | None = None
    """Days after receipt to delete the files of a scored item with no flag and no review. Unset, never."""
    erase_days: PositiveFloat | None = None
    """Days after receipt to erase an item, flagged or not, as `erase` does. Unset, never."""
