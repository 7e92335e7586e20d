-- name: register
-- The outbox delivers to the topic, so that delivery is never due here.
WITH offered AS (
    SELECT * FROM jsonb_to_recordset(%(rows)s) AS (alert uuid, detection bigint, body jsonb, receivers text[])
), addressed AS (
    INSERT INTO state.deliveries (alert, receiver, due_at)
    SELECT alert, receiver, CASE WHEN receiver <> %(topic)s THEN now() END
    FROM offered, unnest(receivers) AS receiver
    ON CONFLICT DO NOTHING
)
INSERT INTO record.alerts SELECT alert, detection, body FROM offered
ON CONFLICT DO NOTHING
RETURNING alert;
