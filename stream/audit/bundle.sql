-- name: item
SELECT array_agg(item) FROM record.items WHERE %(item)s IN (item, post) HAVING bool_or(item = %(item)s);

-- name: incident
SELECT to_jsonb(incidents), ARRAY(SELECT DISTINCT item FROM audit.detections WHERE detection = ANY (detections))
FROM audit.incidents WHERE incident = audit.incident_of(%s);

-- name: seconds
-- What to show of each video: its seconds of smoking, or those of one incident.
SELECT item, array_agg(start_s::integer ORDER BY start_s) FROM audit.detections
WHERE item = ANY (%(items)s) AND task = 'smoking' AND start_s IS NOT NULL
    AND coalesce(detection = ANY (%(detections)s::bigint[]), flagged OR counts)
GROUP BY item;

-- name: sealed_at
SELECT max(sealed_at) FROM audit.log WHERE position = ANY (%s);
