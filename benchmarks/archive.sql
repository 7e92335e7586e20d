-- name: before
-- The key, the write-ahead log and the trigger cost most of the time for each second of video, and none changes what a reader finds.
ALTER TABLE record.detections DROP CONSTRAINT detections_analysis_fkey, SET UNLOGGED, ALTER detection SET CACHE 1000;
ALTER TABLE record.outcomes DISABLE TRIGGER note_analysed;

-- name: after
-- All air time that was received has been analysed.
ALTER TABLE record.detections ADD FOREIGN KEY (analysis) REFERENCES record.analyses NOT VALID;
ALTER TABLE record.outcomes ENABLE TRIGGER note_analysed;
INSERT INTO state.air_time SELECT feed, day, true, spans FROM state.air_time;
ANALYZE;

-- name: models
INSERT INTO record.models (model, task, method, threshold, recipe)
SELECT task || '-generated', task, 'default', 0.5, '{"generated": true}' FROM unnest('{smoking,advert,sexism}'::text[]) AS task
ON CONFLICT DO NOTHING;

-- name: items
-- Items `first` to `last` of a feed, one each `step_s` seconds from `since`. A hundred pages make an issue.
INSERT INTO record.items (item, feed, kind, part, title, aired_at, duration_s, received_at)
SELECT md5(%(name)s::text || number)::uuid, %(name)s, %(kind)s,
    CASE %(kind)s WHEN 'scan' THEN number %% 100 + 1 ELSE 1 END,
    CASE %(kind)s WHEN 'scan' THEN 'Magazine ' || number / 100 %% 12 END,
    at, CASE %(kind)s WHEN 'segment' THEN %(step_s)s END, at + interval '1 minute'
FROM generate_series(%(first)s::integer, %(last)s::integer) AS number,
LATERAL (SELECT %(since)s::timestamptz + CASE %(kind)s WHEN 'scan' THEN number / 100 * 100 ELSE number END * %(step_s)s::float8 * interval '1 second') AS times (at)
RETURNING item;

-- name: contents
INSERT INTO record.contents (item, source, author, meta, media, message)
SELECT item, source, CASE kind WHEN 'post' THEN 'author-' || left(item::text, 3) END, '{}',
    CASE kind WHEN 'post' THEN '{}' ELSE ARRAY[sha256] END,
    jsonb_build_object('version', 1, 'attempt', 1, 'kind', kind, 'feed', feed, 'at', aired_at, 'source', source)
        || CASE kind WHEN 'post' THEN jsonb_build_object('text', 'generated')
            ELSE jsonb_build_object('media', jsonb_build_object('sha256', sha256)) END
FROM record.items, LATERAL concat(feed, '-', aired_at) AS source, LATERAL encode(sha256(source::bytea), 'hex') AS sha256
WHERE item = ANY (%(items)s);

-- name: analyses
INSERT INTO record.analyses (item, attempt, piece, pieces, models, analysed_at)
SELECT item, 1, 0, 1,
    CASE kind WHEN 'segment' THEN '{smoking-generated}' WHEN 'post' THEN '{sexism-generated}'
        ELSE '{advert-generated,sexism-generated}' END::text[],
    received_at
FROM record.items WHERE item = ANY (%(items)s) ORDER BY aired_at
RETURNING analysis;

-- name: segment
-- One segment in a hundred begins with six seconds of smoking.
INSERT INTO record.detections (analysis, task, score, flagged, start_s, end_s, model, detail)
SELECT analysis, 'smoking', CASE WHEN flagged THEN 0.6 + 0.4 * random() ELSE 0.2 * random() END, flagged,
    second, second + 1, 'smoking-generated', CASE WHEN flagged THEN '{"product": "cigarette"}' ELSE '{}' END::jsonb
FROM (SELECT analysis, generate_series(0, %(step_s)s::integer - 1) AS second FROM unnest(%(analyses)s::bigint[]) AS analysis) AS seconds,
LATERAL (SELECT second < 6 AND hashint8(analysis) %% 100 = 0) AS drawn (flagged);

-- name: scan
INSERT INTO record.detections (analysis, task, score, flagged, model, detail)
SELECT analysis, task, score, score >= 0.5, task || '-generated', CASE task
    WHEN 'advert' THEN jsonb_build_object(
        'industry', ('{fashion,food,cars,finance,travel}'::text[])[analysis %% 5 + 1], 'source_type', 'brand'
    )
    ELSE jsonb_build_object('visual', score, 'text', score, 'form', 'stereotype') END
FROM (
    SELECT analysis, task, random() ^ power AS score
    FROM unnest(%(analyses)s::bigint[]) AS analysis, (VALUES ('advert', 1.5), ('sexism', 30)) AS tasks (task, power)
) AS drawn
ORDER BY analysis;

-- name: post
INSERT INTO record.detections (analysis, task, score, flagged, model, detail)
SELECT analysis, 'sexism', score, score >= 0.5, 'sexism-generated', jsonb_build_object('text', score, 'form', 'stereotype')
FROM (SELECT analysis, random() ^ 30 AS score FROM unnest(%(analyses)s::bigint[]) AS analysis) AS drawn;

-- name: texts
INSERT INTO record.texts (analysis, text, in_feed)
SELECT analysis, 'Generated text number ' || analysis || ' about ' || left(md5(analysis::text), 8), %(name)s
FROM unnest(%(analyses)s::bigint[]) AS analysis WHERE %(kind)s <> 'segment';

-- name: outcomes
INSERT INTO record.outcomes (item, attempt, finished_at)
SELECT item, 1, received_at FROM record.items WHERE item = ANY (%(items)s);

-- name: incidents
SELECT state.rejoin(ARRAY(
    SELECT DISTINCT analysis FROM record.detections WHERE analysis = ANY (%(analyses)s::bigint[]) AND flagged
));
