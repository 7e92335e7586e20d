"""What stays outside the database: the signing key, and a copy of the last checkpoint that it signed."""

from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from schemas.errors import UsageError
from schemas.settings import Settings
from stream.audit.checkpoints import Checkpoint, fingerprint, read_checkpoint
from stream.store.durable import overwrite, read_or_create


@dataclass(frozen=True)
class Signer:
    settings: Settings
    origin: str

    @property
    def key_file(self) -> Path:
        return (self.settings.audit.key_file or self.settings.home / "signing.key").expanduser()

    @property
    def checkpoint_file(self) -> Path:
        return self.settings.home / "checkpoints" / f"{self.origin.rpartition('/')[2]}.txt"

    def key(self) -> Ed25519PrivateKey:
        if not self.key_file.exists():
            raise UsageError(
                f"the signing key is not at {self.key_file}; put it there, or name it in audit.key_file. "
                "If it is lost, `mediawatch checkpoint --new-key` goes on with another"
            )
        try:
            key = serialization.load_pem_private_key(self.key_file.read_bytes(), password=None)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise UsageError(f"{self.key_file}: is not an Ed25519 private key, as PEM with no password")
        return key

    def create_key(self) -> None:
        """Unless there is one."""
        pem = Ed25519PrivateKey.generate().private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        read_or_create(self.key_file, pem)

    def fingerprint(self) -> str | None:
        return fingerprint(self.key().public_key().public_bytes_raw()) if self.key_file.exists() else None

    def last_signed(self) -> Checkpoint | None:
        return read_checkpoint(self.checkpoint_file) if self.checkpoint_file.exists() else None

    def remember(self, checkpoint: Checkpoint) -> None:
        overwrite(self.checkpoint_file, checkpoint.note.encode())
