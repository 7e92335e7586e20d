-- name: likeliest
SELECT detection, task, feed, score,
    task <> 'tobacco_term' AND (SELECT true FROM record.erasures WHERE item = flags.item LIMIT 1)
FROM state.flags, LATERAL (
    SELECT detection, score FROM record.reviewed_detections
    WHERE item = flags.item AND task = flags.task AND flagged AND reviewed IS NULL
        AND detection <> ALL (%(detections)s::bigint[])
    ORDER BY score DESC, detection
    LIMIT 1
) AS best
WHERE waiting IS NOT NULL AND item <> ALL (%(items)s::uuid[])
    AND (%(task)s::text IS NULL OR task = %(task)s) AND (%(feed)s::text IS NULL OR feed = %(feed)s)
ORDER BY waiting DESC
LIMIT 1;

-- name: retire
-- Nobody can judge a picture that retention has deleted.
UPDATE state.flags SET waiting = NULL
WHERE waiting IS NOT NULL AND task <> 'tobacco_term' AND item IN (SELECT item FROM record.erasures);

-- name: parts
-- One row for each unbroken stretch of each item. Seconds of other tasks than smoking join within their minute.
WITH asked AS (
    SELECT * FROM record.detections WHERE detection = %(detection)s
), members AS (
    SELECT item, model, array_agg(detection) AS detections, range_agg(numrange(
        coalesce(start_s::numeric, (detail ->> 'start')::numeric), coalesce(end_s::numeric, (detail ->> 'end')::numeric)
    )) AS spans
    FROM record.reviewed_detections
    WHERE flagged AND reviewed IS NULL AND detection = ANY (%(detection)s::bigint || ARRAY(
        SELECT unnest(detections) FROM state.smoking_runs WHERE incident = audit.incident_of(%(detection)s)
        UNION
        SELECT other.detection FROM asked JOIN record.detections AS other USING (analysis, task)
        WHERE task <> 'smoking' AND asked.start_s IS NOT NULL
    ))
    GROUP BY item, model
)
SELECT detections, item, model, lower(span)::float8, upper(span)::float8
FROM members JOIN record.items USING (item), unnest(spans) AS span
ORDER BY aired_at, item, lower(span);

-- name: unflagged
-- The first of a random run of items that has a page, post or second which the task has passed.
SELECT score, item, model, start_s, end_s
FROM (
    SELECT item FROM record.items
    WHERE kind = %(kind)s AND feed = %(feed)s AND item >= %(start)s
    ORDER BY item
    LIMIT 300
) AS drawn, LATERAL (
    SELECT analysis, models FROM record.current_analyses
    WHERE item = drawn.item AND reason IS NULL AND NOT EXISTS (SELECT FROM record.erasures WHERE item = drawn.item)
    ORDER BY random()
    LIMIT 1
) AS piece, LATERAL (
    (
        SELECT score, model, start_s, end_s FROM record.reviewed_detections
        WHERE analysis = piece.analysis AND task = %(task)s AND task <> 'tobacco_term'
            AND NOT flagged AND reviewed IS NULL
        ORDER BY random()
        LIMIT 1
    )
    UNION ALL
    -- A text with no term in it has no detection to show that it was read.
    SELECT NULL, model, NULL, NULL FROM record.texts, record.models
    WHERE analysis = piece.analysis AND model = ANY (piece.models) AND task = %(task)s AND task = 'tobacco_term'
        AND NOT EXISTS (
            SELECT FROM record.detections WHERE analysis = piece.analysis AND task = 'tobacco_term' AND flagged
        )
        AND NOT EXISTS (SELECT FROM record.standing_reviews WHERE item = drawn.item AND task = 'tobacco_term')
) AS passed
WHERE item <> ALL (%(items)s::uuid[])
LIMIT 1;
