-- name: any_waiting
SELECT EXISTS (SELECT FROM state.unalerted);

-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('mediawatch alerts', 0));

-- name: take_findings
-- An incident waits while the video just before it is still being analysed: it may be the tail of one that has its alert.
WITH waiting AS MATERIALIZED (
    SELECT detection, flagged_at, CASE WHEN start_s IS NOT NULL THEN audit.incident_of(detection) END AS incident
    FROM state.unalerted JOIN record.detections USING (detection)
), held AS (
    SELECT incident FROM audit.incidents
    WHERE incident IN (SELECT incident FROM waiting GROUP BY incident HAVING min(flagged_at) > now() - interval '5 minutes')
        AND (
            EXISTS (
                SELECT FROM state.pending
                WHERE pending.feed = incidents.feed AND pending.item <> incidents.item
                    AND ends_at BETWEEN started_at - interval '2.5 seconds' AND started_at + interval '0.5 seconds'
            )
            OR EXISTS (
                SELECT FROM state.pending
                WHERE pending.item = incidents.item AND start_s >= 60 AND NOT EXISTS (
                    SELECT FROM record.analyses WHERE item = pending.item AND piece = floor((start_s - 2.5) / 60)
                )
            )
        )
), taken AS (
    DELETE FROM state.unalerted USING waiting
    WHERE unalerted.detection = waiting.detection AND NOT EXISTS (SELECT FROM held WHERE incident = waiting.incident)
    RETURNING waiting.detection, incident
)
SELECT task, feed, item, max(score) AS score, aired_at AS at,
    NULL::bigint AS incident, NULL::float8 AS smoking_s, NULL AS evidence_s, NULL AS alerted
FROM audit.detections
WHERE detection = ANY (ARRAY(SELECT detection FROM taken)) AND start_s IS NULL
GROUP BY task, feed, item, aired_at
UNION ALL (
    SELECT DISTINCT ON (minute) task, feed, item, score, aired_at, NULL, NULL, start_s, minute
    FROM audit.detections, LATERAL (SELECT md5(task || ' ' || record.minute_of(item, start_s))::uuid) AS its (minute)
    WHERE detection = ANY (ARRAY(SELECT detection FROM taken)) AND start_s IS NOT NULL AND task <> 'smoking'
    ORDER BY minute, score DESC, aired_at, start_s
)
UNION ALL
SELECT 'smoking', feed, evidence_item, peak_score, started_at, incident, smoking_s, evidence_s,
    (SELECT alert FROM record.alerts WHERE detection = ANY (detections) ORDER BY detection LIMIT 1)
FROM audit.incidents
WHERE incident IN (SELECT incident FROM taken);
