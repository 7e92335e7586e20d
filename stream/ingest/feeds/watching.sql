-- name: forget_other_source
DELETE FROM state.feeds WHERE feed = %(feed)s AND source <> %(source)s;

-- name: begin
-- A feed that was silent stays so until it is heard.
INSERT INTO state.feeds (feed, source, due_at) VALUES (%(feed)s, %(source)s, now() + make_interval(secs => %(seconds)s))
ON CONFLICT (feed) DO UPDATE SET paused = NULL;

-- name: marks
SELECT key, value FROM state.feed_marks WHERE feed = %(feed)s;

-- name: move_marks
WITH changed AS (
    SELECT * FROM unnest(%(keys)b::text[], %(values)b::text[]) AS changed (key, value)
), removed AS (
    DELETE FROM state.feed_marks WHERE feed = %(feed)s AND key IN (SELECT key FROM changed WHERE value IS NULL)
)
INSERT INTO state.feed_marks SELECT %(feed)s, key, value FROM changed WHERE value IS NOT NULL
ON CONFLICT (feed, key) DO UPDATE SET value = excluded.value;

-- name: heard
UPDATE state.feeds SET heard_at = now(), due_at = now() + make_interval(secs => %(seconds)s), error = NULL, paused = NULL
WHERE feed = %(feed)s;

-- name: failed
UPDATE state.feeds SET error = %(error)s, failed_at = now(), paused = NULL WHERE feed = %(feed)s;

-- name: paused
UPDATE state.feeds SET paused = %(why)s, due_at = now() + make_interval(secs => %(seconds)s) WHERE feed = %(feed)s;

-- name: missed
INSERT INTO record.outages (feed, started_at, ended_at, reason) VALUES (%(feed)s, %(start)s, %(end)s, %(reason)s);

-- name: is_backed_up
SELECT coalesce(sum(greatest(1, duration_s / 60)), 0) >= %(backlog)s
FROM (SELECT item FROM state.pending WHERE feed = %(feed)s LIMIT %(backlog)s) AS waiting
JOIN record.items USING (item);
