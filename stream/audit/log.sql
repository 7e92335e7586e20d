-- name: origin
SELECT 'mediawatch/' || media_store FROM record.installation;

-- name: lock
SELECT pg_advisory_xact_lock(hashtextextended('mediawatch log', 0));

-- name: try_lock
SELECT pg_try_advisory_xact_lock(hashtextextended('mediawatch log', 0));

-- name: latest
SELECT size, root, signed_at, public_key, signature FROM record.checkpoints ORDER BY size DESC, signed_at DESC LIMIT 1;

-- name: hashes
SELECT position, hashes FROM record.leaves WHERE position = ANY (%s::bigint[]);

-- name: leaves_about
SELECT position, item, entry, key, hashes, commitment, fact_marks, salt, content_marks FROM record.leaves
WHERE item = ANY (%(items)s) OR item IS NULL AND entry = 'model' AND key IN (
    SELECT unnest(models) FROM record.analyses WHERE item = ANY (%(items)s)
)
ORDER BY position;

-- name: leaves_after
SELECT position, item, entry, key, hashes, commitment, fact_marks, salt, content_marks FROM record.leaves
WHERE position > %s ORDER BY position LIMIT %s;
