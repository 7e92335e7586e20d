-- name: withdraw
UPDATE state.viewers SET withdrawn_at = coalesce(withdrawn_at, now()) WHERE viewer = %s;

-- name: erase_viewings
WITH erased AS (
    DELETE FROM state.viewings
    WHERE viewing IN (SELECT viewing FROM state.viewings WHERE viewer = %s ORDER BY viewing FOR UPDATE)
    RETURNING viewing
)
SELECT viewing::text FROM erased;

-- name: recall_switches
DELETE FROM state.outbox WHERE topic = 'recommendations' AND key = ANY (%s);
