-- name: facts
SELECT item, feed, kind, status, reason, source, part, title, source_id, author, coalesce(meta, '{}') AS meta,
    CASE WHEN record.has_files(item) THEN media ELSE '{}' END AS media, post, duration_s, aired_at, received_at,
    coalesce((SELECT text FROM audit.texts WHERE item = items.item LIMIT 1), '') AS text,
    'all' = ANY (scopes) AS erased, 'media' = ANY (scopes) AS expired,
    EXISTS (SELECT FROM record.held_items WHERE item = %(item)s) AS held,
    ARRAY(SELECT task FROM state.flags WHERE item = items.item AND stands ORDER BY task) AS flags
FROM audit.items, LATERAL (SELECT ARRAY(SELECT scope FROM record.erasures WHERE item = items.item)) AS gone (scopes)
WHERE item = %(item)s;

-- name: verdicts
SELECT task, score, flagged, reviewed, model, detail FROM audit.detections
WHERE item = %(item)s AND start_s IS NULL AND task <> 'tobacco_term'
ORDER BY task;

-- name: history
SELECT max(analysed_at) AS at, task, model AS actor,
    CASE WHEN task IS NULL THEN 'rejected' WHEN bool_or(raised) THEN 'flagged' ELSE 'passed' END AS outcome,
    attempt = max(attempt) OVER () AS stands, min(reason) AS note, NULL::uuid AS decision
FROM record.analyses
LEFT JOIN record.models ON model = ANY (models),
LATERAL (
    SELECT bool_or(flagged) AS raised FROM record.detections
    WHERE analysis = analyses.analysis AND detections.model = models.model
) AS answers
WHERE item = %(item)s AND (raised IS NOT NULL OR task IS NULL OR task = 'tobacco_term')
GROUP BY attempt, task, model
UNION ALL
SELECT min(reviewed_at), task, reviewer,
    CASE WHEN count(DISTINCT verdict) > 1 THEN 'corrected' WHEN every(present AND NOT flagged) THEN 'added'
    ELSE min(verdict) END,
    every(stands OR verdict = 'undo'), min(note), CASE WHEN every(stands) THEN decision END
FROM audit.reviews
WHERE item = %(item)s
GROUP BY reviews.decision, task, reviewer
ORDER BY at DESC, task;

-- name: flagged_terms
SELECT (detail ->> 'start')::float8 AS start, (detail ->> 'end')::float8 AS end
FROM record.detections JOIN record.current_analyses USING (analysis)
WHERE item = %(item)s AND task = %(task)s AND flagged AND detail ? 'start'
ORDER BY 1;

-- name: flagged_seconds
SELECT lower(span)::float8 AS start, upper(span)::float8 AS end
FROM unnest((
    SELECT range_agg(numrange(start_s::numeric, end_s::numeric))
    FROM record.detections JOIN record.current_analyses USING (analysis)
    WHERE item = %(item)s AND task = %(task)s AND flagged AND start_s IS NOT NULL
)) AS span;

-- name: answers
SELECT lower(span)::float8, upper(span)::float8, present FROM record.standing_reviews
WHERE item = %(item)s AND task = %(task)s
ORDER BY review;

-- name: model
SELECT model FROM record.current_analyses JOIN record.models ON model = ANY (models)
WHERE item = %(item)s AND task = %(task)s
LIMIT 1;

-- name: pages_of_file
SELECT item FROM record.contents JOIN record.items USING (item)
WHERE media @> ARRAY[%(file)s::text] AND media <> '{}' AND kind = 'scan' AND feed = %(feed)s
    AND (title, aired_at) IS NOT DISTINCT FROM (%(title)s::text, %(aired_at)s::timestamptz)
    AND abs(part - %(part)s) <= %(around)s
ORDER BY part;

-- name: pages_of_issue
-- Shorter names go first, so that page-9 comes before page-10.
WITH pages AS (
    SELECT item, row_number() OVER (ORDER BY length(source), source, part, item) AS place
    FROM record.items JOIN record.contents USING (item)
    WHERE feed = %(feed)s AND aired_at = %(aired_at)s AND title = %(title)s AND kind = 'scan'
)
SELECT item FROM pages
WHERE abs(place - (SELECT place FROM pages WHERE item = %(item)s)) <= %(around)s
ORDER BY place;

-- name: neighbours
SELECT item, part, source, status = 'scored' AND record.has_files(item) AS has_picture,
    ARRAY(SELECT task FROM state.flags WHERE item = items.item AND stands ORDER BY task) AS flags
FROM audit.items
WHERE item = ANY (%(items)s)
ORDER BY array_position(%(items)s, item);

-- name: segments_beside
SELECT (
    SELECT item FROM record.items
    WHERE feed = %(feed)s AND kind = 'segment' AND aired_at < %(aired_at)s AND aired_at > %(aired_at)s::timestamptz - interval '1 day'
    ORDER BY aired_at DESC LIMIT 1
), (
    SELECT item FROM record.items
    WHERE feed = %(feed)s AND kind = 'segment' AND aired_at > %(aired_at)s AND aired_at < %(aired_at)s::timestamptz + interval '1 day'
    ORDER BY aired_at LIMIT 1
);

-- name: attached
SELECT item FROM record.items WHERE post = %s ORDER BY item;
