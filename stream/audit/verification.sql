-- name: checkpoints_between
SELECT size, root FROM record.checkpoints WHERE size > %s AND size <= %s;

-- name: erased_among
SELECT item FROM record.erasures WHERE item = ANY (%s) AND scope = 'all';

-- name: waiting
SELECT count(*) FROM state.unsealed;

-- name: unlogged
WITH recorded (entry, key) AS (
    SELECT 'item', item::text FROM record.items
    UNION ALL SELECT 'analysis', analysis::text FROM record.analyses
    UNION ALL SELECT 'outcome', concat(item, '/', attempt) FROM record.outcomes
    UNION ALL SELECT 'model', model FROM record.models
    UNION ALL SELECT 'review', review::text FROM record.reviews
    UNION ALL SELECT 'promotion', promotion::text FROM record.promotions
    UNION ALL SELECT 'outage', outage::text FROM record.outages
    UNION ALL SELECT 'hold', hold::text FROM record.holds
    UNION ALL SELECT 'erasure', erasure::text FROM record.erasures
)
SELECT entry, key FROM recorded
WHERE NOT EXISTS (SELECT FROM record.leaves WHERE (entry, key) = (recorded.entry, recorded.key))
    AND NOT EXISTS (SELECT FROM state.unsealed WHERE (entry, key) = (recorded.entry, recorded.key))
UNION ALL
SELECT 'detection', detection::text FROM record.detections
WHERE NOT EXISTS (SELECT FROM record.analyses WHERE analysis = detections.analysis);

-- name: files
-- The files that must be in the store, each with one of its items. Some items were rejected for never having theirs.
SELECT DISTINCT ON (sha256) sha256, item FROM record.contents, unnest(media) AS sha256
WHERE NOT EXISTS (SELECT FROM record.erasures WHERE item = contents.item)
    AND (SELECT every(reason IS NOT DISTINCT FROM %s) FROM record.outcomes WHERE item = contents.item) IS NOT TRUE
ORDER BY sha256, item;

-- name: has_tombstone
SELECT FROM record.erasures WHERE item = %s;
