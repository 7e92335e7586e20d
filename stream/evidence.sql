-- name: sight
WITH likeliest AS (
    SELECT place, flagged
    FROM audit.detections, LATERAL coalesce(start_s::integer, (detail ->> 'picture')::integer, 0) AS place
    WHERE item = %(item)s AND task = 'smoking' AND place = coalesce(%(place)s::integer, place)
    ORDER BY score DESC, place LIMIT 1
)
SELECT CASE WHEN record.has_files(item) THEN media[CASE kind WHEN 'post' THEN chosen + 1 ELSE 1 END] END AS sha256,
    CASE kind WHEN 'scan' THEN part ELSE 1 END AS page,
    CASE kind WHEN 'segment' THEN chosen END AS second,
    coalesce(flagged, false) AS flagged
FROM audit.items LEFT JOIN likeliest ON true, LATERAL coalesce(%(place)s::integer, place, 0) AS chosen
WHERE item = %(item)s;

-- name: incident
SELECT evidence_item, evidence_s::integer FROM audit.incidents WHERE incident = audit.incident_of(%s);
