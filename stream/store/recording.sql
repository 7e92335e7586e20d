-- name: take_turns
SELECT pg_advisory_xact_lock(hashtextextended(item::text, 0))
FROM (SELECT DISTINCT item FROM unnest(%s::uuid[]) AS item ORDER BY item) AS in_order;

-- name: add_analyses
INSERT INTO record.analyses (item, attempt, piece, pieces, models, reason)
SELECT * FROM jsonb_to_recordset(%(rows)s) AS (
    item uuid, attempt smallint, piece integer, pieces integer, models text[], reason text
)
ORDER BY item, attempt, piece
ON CONFLICT DO NOTHING
RETURNING analysis, item, attempt, piece;

-- name: add_models
INSERT INTO record.models (model, task, method, threshold, recipe)
SELECT * FROM jsonb_to_recordset(%(rows)s) AS (model text, task text, method text, threshold float8, recipe jsonb)
ORDER BY model
ON CONFLICT DO NOTHING;

-- name: add_detections
INSERT INTO record.detections (analysis, task, score, flagged, start_s, end_s, model, detail)
SELECT * FROM jsonb_to_recordset(%(rows)s) AS (
    analysis bigint, task text, score float8, flagged boolean, start_s float8, end_s float8, model text, detail jsonb
);

-- name: add_gaps
INSERT INTO record.gaps (analysis, start_s, end_s, reason)
SELECT * FROM jsonb_to_recordset(%(rows)s) AS (analysis bigint, start_s float8, end_s float8, reason text);

-- name: add_texts
INSERT INTO record.texts (analysis, text, in_feed)
SELECT analysis, text, (SELECT feed FROM record.analyses JOIN record.items USING (item) WHERE analysis = read.analysis)
FROM jsonb_to_recordset(%(rows)s) AS read (analysis bigint, text text);

-- name: add_embeddings
INSERT INTO record.embeddings (analysis, start_s, picture, encoder, vector)
SELECT * FROM unnest(%b::bigint[], %b::float8[], %b::smallint[], %b::text[], %b::halfvec[]);

-- name: conclude
-- Give an outcome to each attempt whose pieces are now all on record, and return those that are rejected.
-- A video is rejected only when every piece was, for the reason of the first.
WITH concluded AS (
    INSERT INTO record.outcomes (item, attempt, reason)
    SELECT item, attempt, CASE WHEN every(reason IS NOT NULL) THEN (array_agg(reason ORDER BY piece))[1] END
    FROM (SELECT DISTINCT item, attempt FROM record.analyses WHERE analysis = ANY (%s)) AS touched
    JOIN record.analyses USING (item, attempt)
    GROUP BY item, attempt
    HAVING count(*) >= max(pieces)
    ON CONFLICT DO NOTHING
    RETURNING item, attempt, reason
)
SELECT item, attempt, feed, kind, reason FROM concluded JOIN record.items USING (item) WHERE reason IS NOT NULL;

-- name: rejoin_incidents
-- A later attempt takes the place of the earlier ones, whole, once it has its outcome.
WITH new AS (SELECT analysis, item, attempt FROM record.analyses WHERE analysis = ANY (%s))
SELECT state.rejoin(ARRAY(
    SELECT analysis FROM new WHERE attempt = 1
    UNION
    SELECT analyses.analysis FROM new JOIN record.outcomes USING (item, attempt) JOIN record.analyses USING (item)
    WHERE new.attempt > 1
));

-- name: await_alerts
-- Only an item's first scoring is news, unless a re-score asked for alerts.
WITH new AS (SELECT analysis, item, attempt FROM record.analyses WHERE analysis = ANY (%s)), asked AS (
    DELETE FROM state.alerts_wanted USING new JOIN record.outcomes USING (item, attempt)
    WHERE alerts_wanted.item = new.item
    RETURNING new.item
), news AS (
    SELECT analysis FROM new WHERE attempt = 1
    UNION
    SELECT analyses.analysis FROM new JOIN record.outcomes USING (item, attempt) JOIN record.analyses USING (item, attempt)
    WHERE attempt > 1 AND (
        item IN (TABLE asked)
        OR NOT EXISTS (SELECT FROM record.outcomes WHERE item = new.item AND attempt < new.attempt AND reason IS NULL)
    )
)
INSERT INTO state.unalerted (detection)
SELECT detection FROM record.detections WHERE analysis = ANY (ARRAY(TABLE news)) AND flagged AND task <> 'rating'
ON CONFLICT DO NOTHING;

-- name: place_adverts
SELECT state.place_adverts(%s, %s, %s);
