-- name: progress
SELECT item, count(*), EXISTS (SELECT FROM record.outcomes WHERE outcomes.item = analyses.item)
FROM record.analyses
WHERE item = ANY (%b)
GROUP BY item;

-- name: results
SELECT json_build_object(
    'item', item, 'source', coalesce(source, ''), 'part', part, 'kind', kind, 'status', status, 'reason', reason,
    'detections', ARRAY(
        SELECT json_build_object(
            'task', task, 'score', score, 'flagged', flagged, 'start_s', start_s, 'end_s', end_s,
            'model', model, 'detail', detail
        )
        FROM audit.detections WHERE detections.item = items.item ORDER BY start_s, detection
    ),
    'gaps', ARRAY(
        SELECT json_build_object('start_s', start_s, 'end_s', end_s, 'reason', reason)
        FROM audit.gaps WHERE gaps.item = items.item ORDER BY start_s
    )
)
FROM audit.items
WHERE item = ANY (%b) AND status <> 'pending';
