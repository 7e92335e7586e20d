from hashlib import sha256

import pytest

from stream.audit.merkle import Tree, is_included, leaf_hash, siblings

DATA = [bytes([number]) for number in range(35)]


def tree_hash(data):
    """The recursive definition in section 2.1 of RFC 6962."""
    if len(data) <= 1:
        return sha256(b"\x00" + data[0] if data else b"").digest()
    split = max(2**power for power in range(10) if 2**power < len(data))
    return sha256(b"\x01" + tree_hash(data[:split]) + tree_hash(data[split:])).digest()


def test_a_growing_tree_has_the_root_that_rfc_6962_defines():
    tree = Tree()
    for size, data in enumerate(DATA):
        assert tree.root == tree_hash(DATA[:size])
        tree.append(leaf_hash(data))


@pytest.mark.parametrize("size", [1, 2, 7, 16, 35])
def test_a_proof_holds_for_its_own_leaf_and_position_only(size):
    root = tree_hash(DATA[:size])
    for position in range(size):
        proof = [tree_hash(DATA[leaves.start : leaves.stop]) for leaves in siblings(position, size)]
        leaf = leaf_hash(DATA[position])
        assert [at for at in range(-1, size + 1) if is_included(leaf, at, proof, size, root)] == [position]
        assert not is_included(leaf_hash(b"other"), position, proof, size, root)
        assert not is_included(leaf, position, [*proof, leaf], size, root)
