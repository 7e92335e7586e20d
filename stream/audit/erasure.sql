-- name: by_author
SELECT item FROM record.contents JOIN record.items USING (item)
WHERE lower(normalize(ltrim(trim(author), '@'))) = lower(normalize(ltrim(trim(%(author)s), '@')))
    AND feed = coalesce(%(feed)s, feed);

-- name: claim
-- The items, with the videos attached to them. The lock waits for analyses that are being recorded, and holds off others.
SELECT item FROM record.items WHERE item = ANY (%(items)s) OR %(scope)s = 'all' AND post = ANY (%(items)s)
ORDER BY item FOR UPDATE;

-- name: add_tombstones
WITH added AS (
    INSERT INTO record.erasures (item, scope, cause, reason, erased_by)
    SELECT item, %(scope)s, %(cause)s, %(reason)s, %(by)s FROM unnest(%(items)s::uuid[]) AS item
    ON CONFLICT DO NOTHING
    RETURNING erasure, item
), queued AS (
    INSERT INTO state.unsealed (entry, key) SELECT 'erasure', erasure FROM added
), doomed AS (
    INSERT INTO state.doomed_media SELECT DISTINCT unnest(media) FROM added JOIN record.contents USING (item)
    ON CONFLICT DO NOTHING
)
SELECT item FROM added;

-- name: reject_pending
-- No analysis of them will be recorded, so they end here.
WITH added AS (
    INSERT INTO record.outcomes (item, attempt, reason)
    SELECT item, 1, 'erased' FROM unnest(%(items)s::uuid[]) AS asked (item)
    WHERE NOT EXISTS (SELECT FROM record.outcomes WHERE item = asked.item)
    RETURNING item, attempt
)
INSERT INTO state.unsealed (entry, key) SELECT 'outcome', concat(item, '/', attempt) FROM added;

-- name: remove_content
-- Copies in `state` refer to record.contents, and go with it.
WITH own AS (
    SELECT analysis, kind = 'webcam' AS personal FROM record.analyses JOIN record.items USING (item)
    WHERE item = ANY (%(items)s)
), contents AS (
    DELETE FROM record.contents WHERE item = ANY (%(items)s)
), texts AS (
    DELETE FROM record.texts WHERE analysis = ANY (ARRAY(SELECT analysis FROM own))
), embeddings AS (
    DELETE FROM record.embeddings WHERE analysis = ANY (ARRAY(SELECT analysis FROM own))
), series AS (
    DELETE FROM record.detections WHERE analysis = ANY (ARRAY(SELECT analysis FROM own WHERE personal))
), absences AS (
    DELETE FROM record.gaps WHERE analysis = ANY (ARRAY(SELECT analysis FROM own WHERE personal))
), details AS (
    UPDATE record.detections
    SET detail = (SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(detail) WHERE key = ANY (%(kept)s))
    WHERE analysis = ANY (ARRAY(SELECT analysis FROM own WHERE NOT personal)) AND detail - %(kept)s::text[] <> '{}'
), gaps AS (
    UPDATE record.gaps SET reason = 'erased' WHERE analysis = ANY (ARRAY(SELECT analysis FROM own WHERE NOT personal))
), analyses AS (
    UPDATE record.analyses SET reason = 'erased' WHERE item = ANY (%(items)s) AND reason IS NOT NULL
), outcomes AS (
    UPDATE record.outcomes SET reason = 'erased' WHERE item = ANY (%(items)s) AND reason IS NOT NULL
), notes AS (
    UPDATE record.reviews SET note = NULL WHERE item = ANY (%(items)s) AND note IS NOT NULL
), letters AS (
    -- Those that carry the item or its rejection. An alert holds no content, and is still owed.
    DELETE FROM state.outbox WHERE split_part(key, '/', 1) = ANY (%(items)s::uuid[]::text[])
)
UPDATE record.leaves SET salt = NULL, content_marks = NULL WHERE item = ANY (%(items)s);
