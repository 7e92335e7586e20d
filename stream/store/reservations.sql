-- name: reserve
-- The lock waits for a sweep that is deleting this file, so that it is stored afresh.
INSERT INTO state.reservations (sha256)
SELECT %(sha256)s FROM pg_advisory_xact_lock_shared(hashtextextended(%(sha256)s, 0))
RETURNING reservation;

-- name: assign
UPDATE state.reservations SET item = named.item
FROM unnest(%s::bigint[], %s::uuid[]) AS named (reservation, item)
WHERE reservations.reservation = named.reservation;
