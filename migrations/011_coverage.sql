-- Air time that a live feed missed, and why.
CREATE TABLE record.outages (
    outage bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    feed text NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz NOT NULL CHECK (ended_at > started_at),
    reason text NOT NULL,
    recorded_at timestamptz NOT NULL DEFAULT now()
);

-- The air time that was received, and that was analysed, of the segments that began on one day.
-- It is derived from the record, and spares audit.coverage from reading every segment.
CREATE TABLE state.air_time (
    feed text NOT NULL,
    day date NOT NULL,
    analysed boolean NOT NULL,
    spans tstzmultirange NOT NULL
);
CREATE INDEX ON state.air_time (feed, day, analysed);

CREATE VIEW record.broadcasts AS
SELECT item, feed, aired_at, duration_s, (aired_at AT TIME ZONE 'UTC')::date AS day
FROM record.items
WHERE kind = 'segment' AND aired_at IS NOT NULL AND post IS NULL;

CREATE FUNCTION record.air_span(aired_at timestamptz, start_s float8, end_s float8) RETURNS tstzrange
LANGUAGE sql STABLE PARALLEL SAFE
RETURN tstzrange(aired_at + make_interval(secs => start_s), aired_at + make_interval(secs => end_s));

-- The seconds of a segment that one attempt has answers for.
CREATE FUNCTION record.analysed_spans(segment uuid, try smallint, aired_at timestamptz) RETURNS tstzmultirange
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT coalesce(range_agg(record.air_span(aired_at, start_s, end_s)), '{}')
    FROM record.analyses JOIN record.detections USING (analysis)
    WHERE item = segment AND attempt = try AND start_s IS NOT NULL
);

-- Merge with the day's other rows, but leave any that another transaction holds: nobody waits here.
CREATE FUNCTION state.add_air_time(its_feed text, its_day date, is_analysed boolean, more tstzmultirange)
RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH merged AS (
        DELETE FROM state.air_time
        WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM state.air_time
            WHERE (feed, day, analysed) = (its_feed, its_day, is_analysed)
            FOR UPDATE SKIP LOCKED
        ))
        RETURNING spans
    )
    INSERT INTO state.air_time
    SELECT its_feed, its_day, is_analysed, more + coalesce(range_agg(spans), '{}') FROM merged;
END;

CREATE FUNCTION state.rebuild_air_time(its_feed text, its_day date) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    LOCK state.air_time IN EXCLUSIVE MODE;
    DELETE FROM state.air_time WHERE (feed, day) = (its_feed, its_day);
    INSERT INTO state.air_time
    SELECT its_feed, its_day, analysed, coalesce(range_agg(spans), '{}')
    FROM record.broadcasts
    LEFT JOIN record.latest_outcomes USING (item),
    LATERAL (VALUES
        (false, multirange(record.air_span(aired_at, 0, coalesce(duration_s, 0)))),
        (true, record.analysed_spans(item, attempt, aired_at))
    ) AS both_kinds (analysed, spans)
    WHERE feed = its_feed
        AND aired_at >= its_day::timestamp AT TIME ZONE 'UTC' AND aired_at < (its_day + 1)::timestamp AT TIME ZONE 'UTC'
    GROUP BY analysed;
END $$;

CREATE FUNCTION state.note_received() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM state.add_air_time(feed, day, false, range_agg(record.air_span(aired_at, 0, duration_s)))
    FROM record.broadcasts
    WHERE item = ANY (ARRAY(SELECT item FROM added WHERE duration_s IS NOT NULL))
    GROUP BY feed, day;
    RETURN NULL;
END $$;

CREATE TRIGGER note_received AFTER INSERT ON record.items REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION state.note_received();

-- A later attempt may lose seconds that an earlier one had. Only the whole day tells whether others cover them.
CREATE FUNCTION state.note_analysed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM CASE WHEN bool_or(loses_seconds) THEN state.rebuild_air_time(feed, day)
        ELSE state.add_air_time(feed, day, true, range_agg(spans)) END
    FROM added
    JOIN record.broadcasts USING (item),
    LATERAL record.analysed_spans(item, attempt, aired_at) AS spans,
    LATERAL (
        SELECT count(*) > 0 FROM record.outcomes AS other
        WHERE other.item = added.item AND other.attempt <> added.attempt
            AND (other.attempt > added.attempt OR NOT spans @> record.analysed_spans(other.item, other.attempt, aired_at))
    ) AS compared (loses_seconds)
    GROUP BY feed, day;
    RETURN NULL;
END $$;

CREATE TRIGGER note_analysed AFTER INSERT ON record.outcomes REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION state.note_analysed();

-- Each layer explains the air time that no layer before it does.
CREATE VIEW audit.coverage AS
WITH extents AS NOT MATERIALIZED (
    SELECT feed, min(lower(spans)) AS first_at, max(upper(spans)) AS last_at FROM state.air_time GROUP BY feed
), explanations (feed, layer, reason, spans) AS (
    SELECT feed, 1, NULL, spans FROM state.air_time WHERE analysed
    UNION ALL
    SELECT feed, 2, gaps.reason, multirange(record.air_span(aired_at, start_s, end_s))
    FROM record.gaps JOIN record.current_analyses USING (analysis) JOIN record.broadcasts USING (item)
    UNION ALL
    SELECT feed, 3, 'waiting to be analysed', spans FROM state.air_time WHERE NOT analysed
    UNION ALL
    SELECT feed, 4, reason, multirange(tstzrange(started_at, ended_at)) FROM record.outages
    UNION ALL
    SELECT feed, 5, coalesce(paused, error, 'nothing was received'), multirange(tstzrange(since, greatest(since, now())))
    FROM audit.feeds LEFT JOIN extents USING (feed), LATERAL coalesce(last_at, silent_since) AS since
    WHERE source = 'video' AND status = 'silent'
    UNION ALL
    SELECT feed, 6, 'nothing was received', multirange(tstzrange(first_at, last_at)) FROM extents WHERE first_at IS NOT NULL
), layers AS (
    SELECT feed, layer, reason, range_agg(spans) - coalesce(range_agg(range_agg(spans)) OVER before, '{}') AS spans
    FROM explanations
    GROUP BY feed, layer, reason
    WINDOW before AS (PARTITION BY feed ORDER BY layer, reason ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)
SELECT feed, lower(span) AS started_at, upper(span) AS ended_at,
    extract(epoch FROM upper(span) - lower(span))::float8 AS seconds, layer = 1 AS analysed, reason
FROM layers, unnest(spans) AS span;

COMMENT ON VIEW audit.coverage IS 'Each feed''s air time from its first second to its last, in stretches that were analysed or not. They never overlap. Videos with no air time, and those attached to posts, are left out.';
COMMENT ON COLUMN audit.coverage.feed IS 'The feed.';
COMMENT ON COLUMN audit.coverage.started_at IS 'When the stretch began on air.';
COMMENT ON COLUMN audit.coverage.ended_at IS 'When it ended. Now, for a live feed that is still silent.';
COMMENT ON COLUMN audit.coverage.seconds IS 'Its length.';
COMMENT ON COLUMN audit.coverage.analysed IS 'Whether every second of it has an answer in audit.detections.';
COMMENT ON COLUMN audit.coverage.reason IS 'Why it was not analysed: an outage, damage, or that it still waits.';
