"""Signed statements of the log's size and root, as C2SP checkpoints: c2sp.org/tlog-checkpoint."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from schemas.errors import UsageError
from stream.audit.merkle import Tree

MOST_BYTES = 10_000


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    """Names the log."""
    size: int
    root: bytes
    signed_at: datetime
    public_key: bytes
    signature: bytes = b""

    @classmethod
    def sign(cls, origin: str, tree: Tree, key: Ed25519PrivateKey) -> "Checkpoint":
        unsigned = cls(origin, tree.size, tree.root, datetime.now(UTC), key.public_key().public_bytes_raw())
        return replace(unsigned, signature=key.sign(unsigned._body()))

    @classmethod
    def parse(cls, note: str) -> "Checkpoint":
        """Raises ValueError. It does not check the signature."""
        origin, size, root, _, time, _, key, _, _, signature = note.split()
        signed_at = datetime.fromisoformat(time)
        return cls(origin, int(size), b64decode(root), signed_at, b64decode(key), b64decode(signature)[4:])

    @property
    def note(self) -> str:
        key_id = sha256(f"{self.origin}\n\x01".encode() + self.public_key).digest()[:4]
        return f"{self._body().decode()}\n— {self.origin} {b64encode(key_id + self.signature).decode()}\n"

    @property
    def signer(self) -> str:
        return fingerprint(self.public_key)

    @property
    def is_signed(self) -> bool:
        return has_signed(self.public_key, self._body(), self.signature)

    def _body(self) -> bytes:
        root, key = b64encode(self.root).decode(), b64encode(self.public_key).decode()
        time = self.signed_at.astimezone(UTC).isoformat(timespec="microseconds")
        return f"{self.origin}\n{self.size}\n{root}\ntime {time}\nkey {key}\n".encode()


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with path.open(encoding="utf-8-sig") as file:
            checkpoint = Checkpoint.parse(file.read(MOST_BYTES))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise UsageError(
            f"{path}: is not a checkpoint in UTF-8, as `mediawatch checkpoint -o` writes"
        ) from None
    if not checkpoint.is_signed:
        raise UsageError(f"{path}: does not match its signature; use another copy")
    return checkpoint


def fingerprint(public_key: bytes) -> str:
    return sha256(public_key).hexdigest()


def has_signed(public_key: bytes, message: bytes, signature: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True
