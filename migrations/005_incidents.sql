-- Incidents are derived from the record, and come out the same in whatever order it was written.
CREATE EXTENSION IF NOT EXISTS btree_gist;

-- Each second of video on its timeline: the feed's air time where known, and otherwise its own video.
CREATE VIEW record.timed_seconds AS
SELECT detection, analysis, item, feed, score, start_s, flagged, aired_at IS NOT NULL AS on_air,
    CASE WHEN aired_at IS NULL OR post IS NOT NULL THEN 'item ' || item ELSE 'feed ' || feed END AS timeline,
    numrange(origin + round(start_s::numeric, 6), origin + round(end_s::numeric, 6)) AS span
FROM record.detections
JOIN record.analyses USING (analysis)
JOIN record.items USING (item),
LATERAL coalesce(extract(epoch FROM aired_at), 0) AS origin
WHERE task = 'smoking' AND kind = 'segment';

CREATE TABLE state.smoking_runs (
    incident bigint PRIMARY KEY,
    feed text NOT NULL,
    timeline text NOT NULL,
    span numrange NOT NULL,
    started_at timestamptz,
    ended_at timestamptz,
    item uuid NOT NULL,
    start_s double precision NOT NULL,
    smoking_s double precision NOT NULL,
    peak_score double precision NOT NULL,
    evidence_item uuid NOT NULL,
    evidence_s double precision NOT NULL,
    detections bigint[] NOT NULL,
    confirmed boolean NOT NULL,
    smoking_at tstzmultirange
);
CREATE INDEX ON state.smoking_runs USING gist (timeline, span);
CREATE INDEX ON state.smoking_runs (feed, started_at);
CREATE INDEX ON state.smoking_runs (item);
CREATE INDEX ON state.smoking_runs (peak_score);

-- Seconds join when at most two clean ones lie between them: a hand lowers the cigarette, or the camera cuts away.
CREATE FUNCTION state.with_pauses(span numrange) RETURNS numrange LANGUAGE sql IMMUTABLE
RETURN numrange(lower(span) - 2.5, upper(span) + 2.5);

CREATE FUNCTION state.length_of(spans nummultirange) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN (SELECT sum(upper(span) - lower(span)) FROM unnest(spans) AS span);

-- Dissolve the runs around these analyses' seconds, and join again what counts of both.
-- Given all analyses, it rebuilds every incident.
CREATE FUNCTION state.rejoin(changed bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    touched bigint[] := ARRAY(
        SELECT detection FROM record.detections WHERE analysis = ANY (changed) AND flagged AND start_s IS NOT NULL
        UNION
        SELECT detection FROM record.analyses JOIN record.detections USING (analysis)
        WHERE analysis = ANY (changed) AND item IN (SELECT item FROM record.reviews WHERE task = 'smoking')
    );
BEGIN
    IF touched = '{}' THEN
        RETURN;
    END IF;

    PERFORM pg_advisory_xact_lock(hashtextextended(timeline, 0))
    FROM (SELECT DISTINCT timeline FROM record.timed_seconds WHERE detection = ANY (touched) ORDER BY 1) AS in_order;

    WITH dissolved AS (
        DELETE FROM state.smoking_runs AS runs USING record.timed_seconds AS seconds
        WHERE detection = ANY (touched) AND runs.timeline = seconds.timeline
            AND runs.span && state.with_pauses(seconds.span)
        RETURNING detections
    )
    SELECT touched || array_agg(detection) INTO touched FROM dissolved, unnest(detections) AS detection;

    INSERT INTO state.smoking_runs
    WITH breaks AS (
        SELECT seconds.*, reviewed,
            coalesce(lower(state.with_pauses(span)) >= max(upper(span)) OVER earlier, true) AS starts_run
        FROM record.timed_seconds AS seconds
        JOIN record.reviewed_detections USING (detection)
        WHERE detection = ANY (touched) AND coalesce(reviewed, seconds.flagged)
        WINDOW earlier AS (
            PARTITION BY timeline ORDER BY lower(span), detection ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        )
    ), numbered AS (
        SELECT *, count(*) FILTER (WHERE starts_run) OVER (PARTITION BY timeline ORDER BY lower(span), detection) AS run
        FROM breaks
    )
    SELECT min(detection), feed, timeline, range_merge(range_agg(span)),
        CASE WHEN every(on_air) THEN to_timestamp(min(lower(span))) END,
        CASE WHEN every(on_air) THEN to_timestamp(max(upper(span))) END,
        (array_agg(item ORDER BY lower(span), item))[1],
        (array_agg(start_s ORDER BY lower(span), item))[1],
        state.length_of(range_agg(span)),
        max(score),
        (array_agg(item ORDER BY score DESC, lower(span), item))[1],
        (array_agg(start_s ORDER BY score DESC, lower(span), item))[1],
        array_agg(detection ORDER BY lower(span), detection),
        every(reviewed IS TRUE),
        range_agg(tstzrange(to_timestamp(lower(span)), to_timestamp(upper(span)))) FILTER (WHERE on_air)
    FROM numbered
    GROUP BY feed, timeline, run;
END
$$;

CREATE VIEW audit.incidents AS
SELECT incident, feed, started_at, ended_at, item, start_s, start_s + (upper(span) - lower(span))::float8 AS end_s,
    smoking_s, peak_score, evidence_item, evidence_s, detections, confirmed, smoking_at
FROM state.smoking_runs
WHERE smoking_s >= 1.5 OR peak_score >= 0.98 OR confirmed;

CREATE FUNCTION audit.incident_of(id bigint) RETURNS bigint LANGUAGE sql STABLE SECURITY DEFINER
RETURN (
    SELECT incident FROM record.timed_seconds AS seconds
    JOIN state.smoking_runs AS runs ON runs.timeline = seconds.timeline AND runs.span && state.with_pauses(seconds.span)
    WHERE detection = id
    ORDER BY runs.span && seconds.span DESC, incident LIMIT 1
);

COMMENT ON FUNCTION audit.incident_of IS 'The incident that now holds an earlier incident, or a flagged second.';
COMMENT ON VIEW audit.incidents IS 'Seconds of smoking, as flagged and then reviewed, joined across pauses of up to two seconds and across the segments of a feed. A lone second counts only with a score of 0.98 or more, or when a reviewer confirms it.';
COMMENT ON COLUMN audit.incidents.incident IS 'Its id: the first of its detections to be recorded. When incidents merge or are scored again, audit.incident_of(id) gives the present id.';
COMMENT ON COLUMN audit.incidents.feed IS 'The feed that showed it.';
COMMENT ON COLUMN audit.incidents.started_at IS 'When it began on air. Null when the video has no air time.';
COMMENT ON COLUMN audit.incidents.ended_at IS 'When it ended on air.';
COMMENT ON COLUMN audit.incidents.item IS 'The video in which it begins.';
COMMENT ON COLUMN audit.incidents.start_s IS 'Where it begins, counted from that video''s first frame.';
COMMENT ON COLUMN audit.incidents.end_s IS 'Where it ends on the same count, which may lie in a later segment.';
COMMENT ON COLUMN audit.incidents.smoking_s IS 'Its flagged air time, without the pauses. Air time that two segments share counts once.';
COMMENT ON COLUMN audit.incidents.peak_score IS 'Its highest score.';
COMMENT ON COLUMN audit.incidents.evidence_item IS 'The video that holds the frame with that score.';
COMMENT ON COLUMN audit.incidents.evidence_s IS 'That frame''s second in the video.';
COMMENT ON COLUMN audit.incidents.detections IS 'Its flagged seconds in audit.detections, in order of time.';
COMMENT ON COLUMN audit.incidents.confirmed IS 'Whether a reviewer has confirmed all of its seconds.';
COMMENT ON COLUMN audit.incidents.smoking_at IS 'Its seconds of smoking on air, without the pauses. Null when the video has no air time.';
