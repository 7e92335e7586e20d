-- name: waiting_since
SELECT queued_at FROM state.unsealed ORDER BY turn LIMIT 1;

-- name: take
WITH taken AS (
    DELETE FROM state.unsealed WHERE turn = ANY (ARRAY(SELECT turn FROM state.unsealed ORDER BY turn LIMIT %s))
    RETURNING *
)
SELECT entry, key FROM taken ORDER BY turn;

-- name: add_leaves
INSERT INTO record.leaves (position, item, entry, key, hashes, commitment, fact_marks, salt, content_marks)
SELECT * FROM unnest(
    %b::bigint[], %b::uuid[], %b::text[], %b::text[], %b::bytea[], %b::bytea[], %b::bytea[], %b::bytea[], %b::bytea[]
);

-- name: add_checkpoint
INSERT INTO record.checkpoints (size, root, signed_at, public_key, signature)
VALUES (%(size)s, %(root)s, %(signed_at)s, %(public_key)s, %(signature)s);
