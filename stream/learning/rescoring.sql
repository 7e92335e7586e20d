-- name: drop_outdated
-- One that was stopped goes on, unless a model has been promoted since it began.
DELETE FROM state.rescores WHERE scope = %(scope)s AND started_at < (SELECT max(promoted_at) FROM record.promotions);

-- name: begin
INSERT INTO state.rescores (scope) VALUES (%(scope)s) ON CONFLICT DO NOTHING;

-- name: remaining
-- What was accepted or scored since it began has met the live models already.
SELECT item, received_at, ceil(coalesce(duration_s, 1) / %(piece_s)s)::integer AS pieces
FROM record.items JOIN record.latest_outcomes USING (item) JOIN record.contents USING (item), state.rescores
WHERE scope = %(scope)s AND received_at <= reached_at AND (received_at, item) < (reached_at, reached_item)
    AND finished_at < started_at AND reason IS NULL AND kind = ANY (%(kinds)s)
    AND (%(feed)s::text IS NULL OR feed = %(feed)s)
    AND coalesce(aired_at, received_at) <@ tstzrange(%(since)s, %(before)s)
    AND (NOT %(reviewed)s OR item IN (SELECT item FROM record.standing_reviews WHERE task = coalesce(%(task)s, task)))
ORDER BY received_at DESC, item DESC
LIMIT %(most)s;

-- name: want_alerts
INSERT INTO state.alerts_wanted SELECT item FROM record.contents WHERE item = ANY (%s) ON CONFLICT DO NOTHING;

-- name: want_no_alerts
DELETE FROM state.alerts_wanted WHERE item = ANY (%s);

-- name: advance
UPDATE state.rescores SET reached_at = %(at)s, reached_item = %(item)s WHERE scope = %(scope)s;

-- name: end
DELETE FROM state.rescores WHERE scope = %(scope)s;
