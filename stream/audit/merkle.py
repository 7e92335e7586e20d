"""Merkle trees, hashed as in RFC 6962."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

HASH_BYTES = 32


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


@dataclass
class Tree:
    """A growing tree, of which only the hashes of the full subtrees are kept, largest first."""

    size: int = 0
    peaks: list[bytes] = field(default_factory=list)

    def append(self, leaf: bytes) -> bytes:
        """Returns the leaf's hash, followed by that of each larger subtree that ends with it."""
        self.size += 1
        completed, top, size = leaf, leaf, self.size
        while not size & 1:
            top = node_hash(self.peaks.pop(), top)
            completed += top
            size >>= 1
        self.peaks.append(top)
        return completed

    @property
    def root(self) -> bytes:
        return root_of(self.peaks)


def root_of(peaks: Sequence[bytes]) -> bytes:
    root = peaks[-1] if peaks else sha256().digest()
    for peak in reversed(peaks[:-1]):
        root = node_hash(peak, root)
    return root


def full_subtrees(leaves: range) -> list[tuple[int, int]]:
    """The last position and the height of each full subtree that these leaves make up, largest first."""
    subtrees, end = [], leaves.start
    while end < leaves.stop:
        height = (leaves.stop - end).bit_length() - 1
        end += 1 << height
        subtrees.append((end - 1, height))
    return subtrees


def siblings(position: int, size: int) -> list[range]:
    """The leaves under each hash of a leaf's inclusion proof, nearest first."""
    path, leaves = [], range(size)
    while len(leaves) > 1:
        half = 1 << ((len(leaves) - 1).bit_length() - 1)
        left, right = leaves[:half], leaves[half:]
        leaves, sibling = (left, right) if position in left else (right, left)
        path.append(sibling)
    return path[::-1]


def is_included(leaf: bytes, position: int, proof: Iterable[bytes], size: int, root: bytes) -> bool:
    path, hashes = siblings(position, size), list(proof)
    if not 0 <= position < size or len(path) != len(hashes):
        return False
    for sibling, other in zip(path, hashes, strict=True):
        leaf = node_hash(other, leaf) if sibling.start < position else node_hash(leaf, other)
    return leaf == root
