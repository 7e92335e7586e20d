-- `since` and `until` bound the period, and are null for the items with no known date.
-- `midnights` holds the first instant of each of its days, and then `until`.
-- No index serves a filter on audit.detections.aired_at, so periods are matched on the item's own time.

-- name: feeds
SELECT feed FROM state.tallies UNION SELECT feed FROM audit.feeds ORDER BY feed;

-- name: feeds_with_pages
SELECT asked FROM unnest(%(feeds)s::text[]) AS asked
WHERE EXISTS (SELECT FROM record.items WHERE feed = asked AND kind = 'scan');

-- name: reach
SELECT coalesce(min(first_at), now()), coalesce(max(last_at), now())
FROM (
    SELECT first_at, last_at FROM unnest(%(feeds)s::text[]) AS asked,
    LATERAL (SELECT min(aired_at), max(aired_at) FROM record.items WHERE feed = asked) AS ends (first_at, last_at)
    UNION ALL
    SELECT started_at, ended_at - interval '1 microsecond' FROM audit.coverage WHERE feed = ANY (%(feeds)s)
) AS reaches;

-- name: about
SELECT %(first_day)s::date AS first_day, %(last_day)s::date AS last_day, %(zone)s::text AS time_zone,
    array_to_string(%(feeds)s::text[], ', ') AS feeds, now() AS made_at, now() >= %(until)s AS period_is_over,
    size AS log_size, root AS log_root, signer, obj_description('audit.incidents'::regclass, 'pg_class') AS incident_rule
FROM (SELECT) AS always
LEFT JOIN (SELECT * FROM audit.checkpoints ORDER BY size DESC, signed_at DESC LIMIT 1) AS latest ON true;

-- name: air_time
-- A row for each channel and day, and one with no day for each channel's whole period.
WITH period (midnights) AS NOT MATERIALIZED (
    SELECT %(midnights)s::timestamptz[]
), coverage AS (
    SELECT * FROM audit.coverage WHERE feed = ANY (%(feeds)s)
), incidents AS (
    SELECT feed, started_at, smoking_at, confirmed FROM audit.incidents
    WHERE feed = ANY (%(feeds)s) AND ended_at > %(since)s AND started_at < %(until)s
        AND NOT EXISTS (SELECT FROM record.items WHERE item = incidents.item AND post IS NOT NULL)
), stretches (feed, measure, since, until) AS (
    SELECT feed, CASE WHEN analysed THEN 'analysed' ELSE 'missed' END, started_at, ended_at FROM coverage
    UNION ALL
    SELECT feed, 'smoking', lower(span), upper(span) FROM incidents, unnest(smoking_at) AS span
), cut_at_midnight AS (
    SELECT feed, measure, nth, extract(epoch FROM greatest(since, midnights[nth])) AS start_s,
        extract(epoch FROM least(until, midnights[nth + 1])) AS end_s
    FROM stretches, period, generate_series(
        greatest(width_bucket(since, midnights), 1), least(width_bucket(until, midnights), cardinality(midnights) - 1)
    ) AS nth
), measured (feed, nth, measure, amount, minutes) AS (
    SELECT feed, nth, measure, sum(end_s - start_s),
        state.length_of(range_agg(numrange(floor(start_s / 60), ceil(end_s / 60))))
    FROM cut_at_midnight WHERE end_s > start_s GROUP BY feed, nth, measure
    UNION ALL
    SELECT feed, width_bucket(started_at, midnights), CASE WHEN confirmed THEN 'confirmed' ELSE 'flagged' END, count(*), NULL
    FROM incidents, period WHERE started_at >= %(since)s GROUP BY 1, 2, 3
    UNION ALL
    -- A channel with no air time in the period still gets its total.
    SELECT DISTINCT feed, 0, 'listed', 0, 0 FROM coverage
), summed AS (
    SELECT feed, nth,
        coalesce(sum(amount) FILTER (WHERE measure = 'analysed'), 0) AS analysed_s,
        coalesce(sum(amount) FILTER (WHERE measure = 'missed'), 0) AS missed_s,
        coalesce(sum(amount) FILTER (WHERE measure = 'smoking'), 0) AS smoking_s,
        coalesce(sum(amount) FILTER (WHERE measure IN ('confirmed', 'flagged')), 0)::bigint AS incidents,
        coalesce(sum(amount) FILTER (WHERE measure = 'confirmed'), 0)::bigint AS confirmed,
        coalesce(sum(minutes) FILTER (WHERE measure = 'analysed'), 0)::bigint AS intervals_analysed,
        coalesce(sum(minutes) FILTER (WHERE measure = 'smoking'), 0)::bigint AS smoking_intervals
    FROM measured GROUP BY feed, ROLLUP (nth) HAVING nth IS DISTINCT FROM 0
)
SELECT feed, %(first_day)s::date + (nth - 1) AS day,
    analysed_s / 3600 AS hours_analysed, missed_s / 3600 AS hours_missed,
    (length_s - analysed_s - missed_s) / 3600 AS hours_unwatched,
    incidents, confirmed, round(smoking_s, 3) AS smoking_seconds, smoking_intervals, intervals_analysed,
    100.0 * smoking_intervals / nullif(intervals_analysed, 0) AS percent_of_intervals
FROM summed, period,
    extract(epoch FROM coalesce(midnights[nth + 1] - midnights[nth], %(until)s::timestamptz - %(since)s)) AS length_s
ORDER BY feed, nth;

-- name: missed
SELECT feed, reason, count(*) AS stretches,
    extract(epoch FROM sum(least(ended_at, %(until)s) - greatest(started_at, %(since)s))) / 3600 AS hours_missed
FROM audit.coverage
WHERE feed = ANY (%(feeds)s) AND NOT analysed AND ended_at > %(since)s AND started_at < %(until)s
GROUP BY feed, reason
ORDER BY feed, hours_missed DESC, reason;

-- name: incidents
SELECT incident, incidents.feed, title, started_at, round(smoking_s::numeric, 3) AS smoking_seconds, peak_score,
    confirmed AS is_confirmed
FROM audit.incidents JOIN record.items USING (item)
WHERE incidents.feed = ANY (%(feeds)s) AND started_at >= %(since)s AND started_at < %(until)s AND post IS NULL
ORDER BY incidents.feed, started_at;

-- name: videos
-- Those that have no place in a channel's air time.
SELECT feed, count(*) AS videos, count(*) FILTER (WHERE analysed_s IS NULL) AS not_analysed,
    coalesce(sum(analysed_s), 0) / 3600 AS hours_analysed,
    sum(greatest(duration_s - coalesce(analysed_s, 0), 0)) / 3600 AS hours_missed,
    sum(incidents)::bigint AS incidents, sum(confirmed)::bigint AS confirmed,
    round(coalesce(sum(smoking_s), 0)::numeric, 3) AS smoking_seconds,
    coalesce(sum(smoking_intervals), 0)::bigint AS smoking_intervals,
    sum(intervals_analysed)::bigint AS intervals_analysed
FROM record.items AS video,
LATERAL (
    SELECT sum(end_s - start_s), count(DISTINCT floor(start_s / 60)) FROM audit.detections
    WHERE item = video.item AND task = 'smoking'
) AS analysed (analysed_s, intervals_analysed),
LATERAL (
    SELECT count(*), count(*) FILTER (WHERE confirmed), sum(smoking_s) FROM audit.incidents WHERE item = video.item
) AS found (incidents, confirmed, smoking_s),
LATERAL (
    SELECT count(DISTINCT floor(start_s / 60)) FROM record.detections
    WHERE detection = ANY (ARRAY(SELECT unnest(detections) FROM audit.incidents WHERE item = video.item))
) AS minutes (smoking_intervals)
WHERE kind = 'segment' AND feed = ANY (%(feeds)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
    AND (post IS NOT NULL OR %(since)s::timestamptz IS NULL)
GROUP BY feed
ORDER BY feed;

-- name: advert_shares
-- A row for each magazine, each industry, and each pair of them.
WITH pages AS (
    SELECT feed, coalesce(title, '(no title)') AS magazine, count(*) AS pages
    FROM audit.items
    WHERE kind = 'scan' AND status = 'scored' AND feed = ANY (%(feeds)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
    GROUP BY 1, 2
), adverts AS MATERIALIZED (
    SELECT feed, coalesce(title, '(no title)') AS magazine, coalesce(industry, 'unknown') AS industry, creative
    FROM audit.adverts
    WHERE feed = ANY (%(feeds_with_pages)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
), counted AS (
    SELECT feed, magazine, industry, coalesce(pages, (SELECT sum(pages)::bigint FROM pages)) AS pages_analysed,
        count(creative) AS advert_pages, count(DISTINCT creative) AS creatives
    FROM pages LEFT JOIN adverts USING (feed, magazine)
    GROUP BY GROUPING SETS ((feed, magazine, pages), (industry), (feed, magazine, pages, industry))
    HAVING industry IS NOT NULL OR grouping(industry) = 1
)
SELECT *, 100.0 * advert_pages / pages_analysed AS percent_of_pages FROM counted
ORDER BY feed, magazine, advert_pages DESC, industry;

-- name: adverts_to_look_at
WITH placements AS (
    SELECT *, count(*) OVER (PARTITION BY creative) AS placements
    FROM audit.adverts
    WHERE feed = ANY (%(feeds_with_pages)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
), worst AS (
    SELECT DISTINCT ON (creative) * FROM placements WHERE concern > 0 ORDER BY creative, concern DESC, aired_at, item
)
SELECT row_number() OVER (ORDER BY concern DESC, placements DESC, item) AS rank, concern, feed, title AS magazine,
    aired_at AS published_at, source, page, industry, placements, reasons, item::text
FROM worst
ORDER BY rank;

-- name: flags
WITH scored AS NOT MATERIALIZED (
    SELECT feed, kind, item FROM audit.items
    WHERE kind IN ('scan', 'post') AND status = 'scored'
        AND feed = ANY (%(feeds)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
), answers (feed, kind, item, task, flagged, stands, found) AS (
    SELECT feed, kind, item, task, flagged, flagged AND reviewed IS NOT false, false
    FROM record.reviewed_detections JOIN record.items USING (item)
    WHERE kind IN ('scan', 'post') AND task = ANY (%(tasks)s)
        AND feed = ANY (%(feeds)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
    UNION ALL
    -- Terms are sought in every item, and leave a detection only where there is one.
    SELECT feed, kind, item, 'tobacco_term', false, false, false FROM scored WHERE 'tobacco_term' = ANY (%(tasks)s)
    UNION ALL
    -- A reviewer may find what no detection covers.
    SELECT feed, kind, item, task, false, false, true FROM record.standing_reviews AS said JOIN scored USING (item)
    WHERE present AND task = ANY (%(tasks)s) AND NOT EXISTS (
        SELECT FROM record.standing_reviews AS later
        WHERE (later.item, later.task) = (said.item, said.task) AND later.review > said.review AND later.span @> said.span
    )
), judged AS (
    SELECT feed, kind, task, bool_or(flagged) AS flagged, bool_or(stands) AS stands, bool_or(found) AS found
    FROM answers GROUP BY item, task, feed, kind
)
SELECT feed, kind, task, count(*) AS assessed, count(*) FILTER (WHERE flagged) AS flagged,
    count(*) FILTER (WHERE flagged AND found) AS confirmed,
    count(*) FILTER (WHERE flagged AND NOT found AND NOT stands) AS overturned,
    count(*) FILTER (WHERE stands AND NOT found) AS unreviewed,
    count(*) FILTER (WHERE found AND NOT flagged) AS added,
    count(*) FILTER (WHERE found OR stands) AS counted
FROM judged
GROUP BY feed, kind, task
ORDER BY feed, kind, task;

-- name: items
SELECT feed, kind, count(*) AS received, count(*) FILTER (WHERE status = 'scored') AS scored,
    count(*) FILTER (WHERE status = 'rejected') AS rejected, count(*) FILTER (WHERE status = 'pending') AS pending
FROM audit.items
WHERE kind IN ('scan', 'post') AND feed = ANY (%(feeds)s) AND record.falls_in(aired_at, %(since)s, %(until)s)
GROUP BY feed, kind
ORDER BY feed, kind;

-- name: models
SELECT model, task, method, threshold, first_used_at
FROM audit.models
WHERE model IN (
    SELECT model FROM record.detections WHERE detection = ANY (ARRAY(
        SELECT unnest(detections) FROM audit.incidents
        WHERE feed = ANY (%(feeds)s) AND (started_at IS NULL OR ended_at > %(since)s AND started_at < %(until)s)
    ))
    UNION
    SELECT model FROM record.reviewed_detections JOIN record.items USING (item)
    WHERE flagged AND kind IN ('scan', 'post') AND feed = ANY (%(feeds)s)
        AND (aired_at IS NULL OR record.falls_in(aired_at, %(since)s, %(until)s))
)
ORDER BY task, first_used_at;
