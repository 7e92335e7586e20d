-- name: put
INSERT INTO state.outbox (topic, key, value) SELECT * FROM unnest(%b::text[], %b::text[], %b::text[]);

-- name: take
WITH taken AS (
    DELETE FROM state.outbox
    WHERE position IN (SELECT position FROM state.outbox ORDER BY position LIMIT %s FOR UPDATE SKIP LOCKED)
    RETURNING *
)
SELECT topic, key, value FROM taken ORDER BY position;
