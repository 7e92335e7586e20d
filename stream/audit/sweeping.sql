-- name: await_backup
SELECT pg_advisory_xact_lock_shared(hashtextextended('mediawatch sweeping', 0));

-- name: try_pass_backup
SELECT pg_try_advisory_xact_lock_shared(hashtextextended('mediawatch sweeping', 0));

-- name: take
WITH taken AS (
    DELETE FROM state.doomed_media
    WHERE sha256 = ANY (ARRAY(SELECT sha256 FROM state.doomed_media LIMIT 500 FOR UPDATE))
    RETURNING sha256
)
SELECT sha256, EXISTS (
    SELECT FROM record.contents
    WHERE media @> ARRAY[sha256] AND media <> '{}' AND NOT EXISTS (SELECT FROM record.erasures WHERE item = contents.item)
    OFFSET 0
) AS needed
FROM taken;

-- name: tombstones
SELECT item, scope FROM record.erasures WHERE item = ANY (%s);

-- name: doom
INSERT INTO state.doomed_media SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING;
