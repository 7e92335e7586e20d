-- name: claim
-- A claim lapses, so what a killed sender had in hand is sent again.
-- Deliveries dated in the future, after the clock was set back, hold up nothing.
WITH claimed AS (
    UPDATE state.deliveries SET attempts = attempts + 1, due_at = now() + interval '30 seconds'
    WHERE receiver = %(receiver)s AND alert = ANY (ARRAY(
        SELECT alert FROM state.deliveries
        WHERE receiver = %(receiver)s AND due_at <= now() AND NOT EXISTS (
            SELECT FROM state.deliveries
            WHERE receiver = %(receiver)s
                AND delivered_at BETWEEN now() - %(pause_s)s * interval '1 second' AND now()
        )
        ORDER BY due_at LIMIT %(most)s FOR UPDATE SKIP LOCKED
    ))
    RETURNING alert
)
SELECT body FROM claimed JOIN record.alerts USING (alert) ORDER BY (body ->> 'raised_at')::timestamptz;

-- name: delivered
UPDATE state.deliveries SET due_at = NULL, delivered_at = now(), last_error = NULL
WHERE receiver = %(receiver)s AND alert = ANY (%(alerts)s);

-- name: failed
-- The wait doubles from two seconds to an hour. The attempts add up to about a week.
UPDATE state.deliveries SET last_error = %(error)s,
    due_at = CASE WHEN attempts < 180 THEN now() + least(2 ^ attempts, 3600) * interval '1 second' END
WHERE receiver = %(receiver)s AND alert = ANY (%(alerts)s) AND delivered_at IS NULL;

-- name: undelivered
SELECT receiver, count(*) FROM state.deliveries WHERE due_at IS NOT NULL GROUP BY receiver;
