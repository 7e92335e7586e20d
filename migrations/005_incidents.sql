-- Incidents are derived from flagged seconds whenever they are read, so the order in which segments
-- arrived cannot matter, and agents never wait for each other.

-- Each flagged second on its timeline: the feed's air time where known, and otherwise its own video.
CREATE VIEW record.flagged_seconds AS
SELECT detection, item, feed, score, start_s, end_s, aired_at AS video_aired_at,
    CASE WHEN aired_at IS NULL OR post IS NOT NULL THEN item END AS own_timeline,
    numrange(origin + round(start_s::numeric, 6), origin + round(end_s::numeric, 6)) AS span
FROM record.detections
JOIN record.current_analyses USING (analysis)
JOIN record.items USING (item),
LATERAL coalesce(extract(epoch FROM aired_at), 0) AS origin
WHERE flagged AND task = 'smoking' AND kind = 'segment';

-- Seconds join when at most two clean ones lie between them: a hand lowers the cigarette, or the camera cuts away.
CREATE VIEW record.smoking_runs AS
WITH breaks AS (
    SELECT *, coalesce(lower(span) - max(upper(span)) OVER earlier > 2.5, true) AS starts_run
    FROM record.flagged_seconds
    WINDOW earlier AS (
        PARTITION BY feed, own_timeline ORDER BY lower(span), detection
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
), numbered AS (
    SELECT *, count(*) FILTER (WHERE starts_run) OVER (PARTITION BY feed, own_timeline ORDER BY lower(span), detection) AS run
    FROM breaks
)
SELECT feed, own_timeline,
    array_agg(detection ORDER BY lower(span), detection) AS detections,
    min(detection) AS first_recorded,
    range_agg(span) AS spans,
    max(score) AS peak_score,
    bool_and(video_aired_at IS NOT NULL) AS on_air,
    (array_agg(item ORDER BY lower(span), item))[1] AS first_item,
    (array_agg(start_s ORDER BY lower(span), item))[1] AS first_s,
    (array_agg(item ORDER BY score DESC, lower(span), item))[1] AS peak_item,
    (array_agg(start_s ORDER BY score DESC, lower(span), item))[1] AS peak_s
FROM numbered
GROUP BY feed, own_timeline, run;

CREATE VIEW audit.incidents AS
SELECT first_recorded AS incident, feed,
    CASE WHEN on_air THEN to_timestamp(lower(spans)) END AS started_at,
    CASE WHEN on_air THEN to_timestamp(upper(spans)) END AS ended_at,
    first_item AS item, first_s AS start_s, first_s + (upper(spans) - lower(spans))::float8 AS end_s,
    smoking_s, peak_score, peak_item AS evidence_item, peak_s AS evidence_s, detections
FROM record.smoking_runs,
LATERAL (SELECT sum(upper(span) - lower(span))::float8 FROM unnest(spans) AS span) AS flagged (smoking_s)
WHERE smoking_s >= 1.5 OR peak_score >= 0.98;

COMMENT ON VIEW audit.incidents IS 'Flagged seconds of smoking, joined across pauses of up to two seconds and across the segments of a feed. A lone second counts only with a score of 0.98 or more.';
COMMENT ON COLUMN audit.incidents.incident IS 'Its id: the first of its detections to be recorded. After a merge, find an older id with id = ANY (detections).';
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
