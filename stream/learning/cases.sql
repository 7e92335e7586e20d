-- name: recipes
SELECT model, recipe FROM record.models WHERE task = %s;

-- name: reviewed
-- The newest reviews first. What was erased teaches nothing.
WITH said AS (
    SELECT item, max(review) AS review FROM record.standing_reviews JOIN record.contents USING (item)
    WHERE task = %(task)s
    GROUP BY item ORDER BY review DESC LIMIT %(most)s
)
SELECT detection, item, feed, reviewed, extract(epoch FROM aired_at)::float8 + start_s,
    score, flagged, start_s, end_s, model, detail
FROM said JOIN record.items USING (item), LATERAL (
    SELECT detection, reviewed, score, flagged, start_s, end_s, model, detail FROM record.reviewed_detections
    WHERE item = said.item AND task = %(task)s AND reviewed IS NOT NULL
    OFFSET 0
) AS found
ORDER BY review DESC, detection;

-- name: newest
SELECT detection, item, feed, NULL, NULL, score, flagged, start_s, end_s, model, detail
FROM (
    SELECT item, feed FROM record.items JOIN record.contents USING (item)
    WHERE kind = ANY (%(kinds)s) ORDER BY received_at DESC
) AS newest, LATERAL (
    SELECT detection, score, flagged, start_s, end_s, model, detail
    FROM record.current_analyses JOIN record.detections USING (analysis)
    WHERE item = newest.item AND task = %(task)s AND model = ANY (%(models)s)
    OFFSET 0
) AS found
LIMIT %(most)s;

-- name: embeddings
-- A second that has no embedding of its own looks like the last one that has.
SELECT detection, split_part(encoder, '-', 1), vector
FROM record.detections AS asked, LATERAL (
    SELECT encoder, vector, picture, rank() OVER (ORDER BY start_s DESC) AS age FROM record.embeddings
    WHERE analysis = asked.analysis AND (start_s IS NULL OR start_s <= asked.start_s)
) AS stored
WHERE detection = ANY (%b::bigint[]) AND age = 1
    AND (task = 'sexism' OR encoder NOT LIKE 'text-%%' AND picture IS NOT DISTINCT FROM (detail ->> 'picture')::smallint);

-- name: messages
-- The pages, posts and minutes that hold these detections, and the newest ones besides.
WITH chosen AS (
    (SELECT DISTINCT analysis FROM record.detections WHERE detection = ANY (%(detections)s) ORDER BY 1 DESC LIMIT %(most)s)
    UNION
    (
        SELECT analysis FROM record.items JOIN record.current_analyses USING (item)
        WHERE kind = ANY (%(kinds)s) AND reason IS NULL ORDER BY received_at DESC LIMIT %(most)s
    )
)
SELECT kind, jsonb_set(message, '{piece,number}', to_jsonb(piece), create_if_missing => false)::text
FROM chosen JOIN record.analyses USING (analysis) JOIN record.items USING (item) JOIN record.contents USING (item)
WHERE jsonb_typeof(message) = 'object';
