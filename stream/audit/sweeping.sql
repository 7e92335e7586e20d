-- name: await_backup
SELECT pg_advisory_xact_lock_shared(hashtextextended('mediawatch sweeping', 0));

-- name: try_pass_backup
SELECT pg_try_advisory_xact_lock_shared(hashtextextended('mediawatch sweeping', 0));

-- name: drop_ended_reservations
DELETE FROM state.reservations WHERE reservation = ANY (ARRAY(
    SELECT reservation FROM state.reservations WHERE NOT state.stands(reservations) FOR UPDATE SKIP LOCKED
));

-- name: take
-- The advisory lock holds off a sender of the same bytes until the file is gone.
SELECT sha256, pg_advisory_xact_lock(hashtextextended(sha256, 0))
FROM (SELECT sha256 FROM state.doomed_media WHERE sha256 > %s ORDER BY sha256 LIMIT 100 FOR UPDATE) AS taken;

-- name: settle
-- Whether each file stays. One that is only reserved stays doomed too, since its item may never come.
WITH fates AS MATERIALIZED (
    SELECT doomed, EXISTS (
        SELECT FROM record.contents
        WHERE media @> ARRAY[doomed] AND media <> '{}' AND NOT EXISTS (SELECT FROM record.erasures WHERE item = contents.item)
        OFFSET 0
    ) AS needed, EXISTS (
        SELECT FROM state.reservations WHERE sha256 = doomed AND state.stands(reservations) OFFSET 0
    ) AS reserved
    FROM unnest(%s::text[]) AS doomed
), settled AS (
    DELETE FROM state.doomed_media WHERE sha256 = ANY (ARRAY(SELECT doomed FROM fates WHERE needed OR NOT reserved))
)
SELECT doomed, needed OR reserved FROM fates;

-- name: tombstones
SELECT item, scope FROM record.erasures WHERE item = ANY (%s);

-- name: doom
INSERT INTO state.doomed_media SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING;
