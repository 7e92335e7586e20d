-- What each kind of entry says, as (key, item, facts, content). Hashes of these texts are kept for years, so no
-- query may change what it returns. That is why each names its columns: a migration can add others freely.
-- They are not views, which the database's owner could redefine.

-- name: pin_formats
SET LOCAL search_path = pg_catalog;
SET LOCAL extra_float_digits = 1;
SET LOCAL timezone = 'UTC';

-- name: item
SELECT item::text, item,
    jsonb_build_object(
        'item', item, 'feed', feed, 'kind', kind, 'part', part, 'title', title, 'aired_at', aired_at,
        'duration_s', duration_s, 'post', post, 'received_at', received_at
    )::text,
    CASE WHEN contents.item IS NULL THEN '{}' ELSE jsonb_build_object(
        'source', source, 'source_id', source_id, 'author', author, 'meta', meta, 'media', media, 'message', message
    )::text END
FROM unnest(%(keys)b::text[]::uuid[]) AS item JOIN record.items USING (item) LEFT JOIN record.contents USING (item);

-- name: analysis
-- A line for the analysis, and one for each detection. A viewer's seconds are all content.
SELECT analysis::text, item,
    jsonb_build_object(
        'analysis', analysis, 'item', item, 'attempt', attempt, 'piece', piece, 'pieces', pieces, 'models', models,
        'rejected', reason IS NOT NULL, 'analysed_at', analysed_at, 'gaps', CASE WHEN NOT personal THEN gaps END
    ) || CASE WHEN personal THEN '' ELSE coalesce(scores, '') END,
    jsonb_strip_nulls(jsonb_build_object(
        'reason', nullif(reason, 'erased'), 'text', text, 'gap_reasons', gap_reasons,
        'gaps', CASE WHEN personal THEN gaps END,
        -- A text filed under another feed than its item's would be hidden from a search.
        'misfiled', CASE WHEN text IS NOT NULL AND in_feed IS DISTINCT FROM feed THEN true END
    )) || concat(CASE WHEN personal THEN scores END, details)
FROM unnest(%(keys)b::text[]::bigint[]) AS analysis
JOIN record.analyses USING (analysis)
LEFT JOIN record.texts USING (analysis)
CROSS JOIN LATERAL (
    SELECT bool_or(kind = 'webcam') AS personal, min(feed) AS feed FROM record.items WHERE item = analyses.item
) AS its_item
CROSS JOIN LATERAL (
    SELECT jsonb_agg(jsonb_build_array(start_s, end_s) ORDER BY start_s) AS gaps,
        jsonb_agg(reason ORDER BY start_s) FILTER (WHERE reason <> 'erased') AS gap_reasons
    FROM record.gaps WHERE analysis = analyses.analysis
) AS gaps
CROSS JOIN LATERAL (
    SELECT string_agg(E'\n' || json_build_array(detection, task, score, flagged, start_s, end_s, model, kept), '') AS scores,
        string_agg(E'\n' || json_build_array(detection, detail), '') FILTER (WHERE detail <> kept) AS details
    FROM (
        SELECT *, CASE WHEN detail = '{}' THEN detail ELSE (
            SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(detail) WHERE key = ANY (%(kept)s)
        ) END AS kept
        FROM record.detections WHERE analysis = analyses.analysis ORDER BY detection
    ) AS in_order
) AS detections;

-- name: outcome
SELECT key, item,
    jsonb_build_object(
        'item', item, 'attempt', attempt, 'rejected', reason IS NOT NULL, 'finished_at', finished_at
    )::text,
    jsonb_strip_nulls(jsonb_build_object('reason', nullif(reason, 'erased')))::text
FROM unnest(%(keys)b::text[]) AS key
JOIN record.outcomes ON (item, attempt) = (split_part(key, '/', 1)::uuid, split_part(key, '/', 2)::smallint);

-- name: model
SELECT model, NULL::uuid,
    jsonb_build_object(
        'model', model, 'task', task, 'method', method, 'threshold', threshold, 'recipe', recipe,
        'first_used_at', first_used_at
    )::text,
    '{}'
FROM record.models WHERE model = ANY (%(keys)b::text[]);

-- name: review
SELECT review::text, item,
    jsonb_build_object(
        'review', review, 'decision', decision, 'item', item, 'task', task, 'span', span, 'present', present,
        'flagged', flagged, 'model', model, 'sampled', sampled, 'undoes', undoes, 'reviewer', reviewer,
        'reviewed_at', reviewed_at
    )::text,
    jsonb_strip_nulls(jsonb_build_object('note', note))::text
FROM record.reviews WHERE review = ANY (%(keys)b::text[]::bigint[]);

-- name: promotion
SELECT promotion::text, NULL::uuid,
    jsonb_build_object(
        'promotion', promotion, 'task', task, 'version', version, 'files', files, 'rolls_back', rolls_back,
        'forced', forced, 'comparison', comparison, 'promoted_by', promoted_by, 'promoted_at', promoted_at
    )::text,
    '{}'
FROM record.promotions WHERE promotion = ANY (%(keys)b::text[]::bigint[]);

-- name: outage
SELECT outage::text, NULL::uuid,
    jsonb_build_object(
        'outage', outage, 'feed', feed, 'started_at', started_at, 'ended_at', ended_at, 'reason', reason,
        'recorded_at', recorded_at
    )::text,
    '{}'
FROM record.outages WHERE outage = ANY (%(keys)b::text[]::bigint[]);

-- name: hold
SELECT hold::text, item,
    jsonb_build_object(
        'hold', hold, 'item', item, 'feed', feed, 'releases', releases, 'reason', reason, 'made_by', made_by,
        'made_at', made_at
    )::text,
    '{}'
FROM record.holds WHERE hold = ANY (%(keys)b::text[]::bigint[]);

-- name: erasure
SELECT erasure::text, item,
    jsonb_build_object(
        'erasure', erasure, 'item', item, 'scope', scope, 'cause', cause, 'reason', reason, 'erased_by', erased_by,
        'erased_at', erased_at
    )::text,
    '{}'
FROM record.erasures WHERE erasure = ANY (%(keys)b::text[]::bigint[]);
