-- Flags that the alert rules have not yet seen. Each is committed with its detection.
CREATE TABLE state.unalerted (
    detection bigint PRIMARY KEY,
    flagged_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE record.alerts (
    alert uuid PRIMARY KEY,
    -- For an incident, one of its seconds, by which it is known however it grows.
    detection bigint UNIQUE,
    body jsonb NOT NULL
);

CREATE TABLE state.deliveries (
    alert uuid REFERENCES record.alerts,
    receiver text,
    attempts integer NOT NULL DEFAULT 0,
    due_at timestamptz DEFAULT now(),
    delivered_at timestamptz,
    last_error text,
    PRIMARY KEY (alert, receiver)
);
CREATE INDEX ON state.deliveries (receiver, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON state.deliveries (receiver, delivered_at);

-- What is wrong with the system now. Each raises one alert for as long as it lasts.
CREATE TABLE state.troubles (
    type text,
    subject text,
    seen_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (type, subject)
);

CREATE VIEW audit.alerts AS
SELECT alert, body ->> 'type' AS type, body ->> 'feed' AS feed, (body ->> 'item')::uuid AS item,
    (body ->> 'incident')::bigint AS incident, body ->> 'summary' AS summary,
    (body ->> 'raised_at')::timestamptz AS raised_at, receiver,
    CASE
        WHEN due_at IS NOT NULL THEN 'pending'
        WHEN receiver = 'topic' AND alert::text IN (SELECT key FROM state.outbox WHERE topic = 'alerts') THEN 'pending'
        WHEN last_error IS NULL THEN 'delivered'
        ELSE 'failed'
    END AS status,
    nullif(attempts, 0) AS attempts, delivered_at, last_error
FROM record.alerts
JOIN state.deliveries USING (alert);

COMMENT ON VIEW audit.alerts IS 'One row for each alert and each receiver of it.';
COMMENT ON COLUMN audit.alerts.alert IS 'Its id, which is the same for every receiver and every attempt.';
COMMENT ON COLUMN audit.alerts.type IS 'The task that flagged, or feed_silent, lag_growing, kafka_down, messages_lost, disk_filling or log_unsealed.';
COMMENT ON COLUMN audit.alerts.feed IS 'The feed that it is about.';
COMMENT ON COLUMN audit.alerts.item IS 'The item that it is about. For an incident, the video with its evidence.';
COMMENT ON COLUMN audit.alerts.incident IS 'The incident''s id at the time; see audit.incident_of.';
COMMENT ON COLUMN audit.alerts.summary IS 'What it says, in a sentence.';
COMMENT ON COLUMN audit.alerts.raised_at IS 'When it was raised.';
COMMENT ON COLUMN audit.alerts.receiver IS 'A receiver''s name in the settings, or topic for the alerts topic.';
COMMENT ON COLUMN audit.alerts.status IS 'pending, delivered, or failed once a week of attempts has passed.';
COMMENT ON COLUMN audit.alerts.attempts IS 'How often it was sent. Null for the topic.';
COMMENT ON COLUMN audit.alerts.delivered_at IS 'When the receiver took it. Null for the topic.';
COMMENT ON COLUMN audit.alerts.last_error IS 'Why the last attempt failed.';
