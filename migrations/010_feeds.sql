-- How each watched feed is doing.
CREATE TABLE state.feeds (
    feed text PRIMARY KEY,
    source text NOT NULL,
    watched_since timestamptz NOT NULL DEFAULT now(),
    heard_at timestamptz,
    -- Silence is a missed deadline, so it shows even when no process is left to report it.
    due_at timestamptz NOT NULL,
    error text,
    failed_at timestamptz,
    paused text
);

-- How far each feed has read. A mark is committed with the items that it stands for.
CREATE TABLE state.feed_marks (
    feed text REFERENCES state.feeds ON DELETE CASCADE,
    key text,
    value text NOT NULL,
    PRIMARY KEY (feed, key)
);

CREATE VIEW audit.feeds AS
SELECT feed, source,
    CASE WHEN now() > due_at THEN 'silent' WHEN paused IS NOT NULL THEN 'paused'
        WHEN error IS NOT NULL THEN 'failing' ELSE 'ok' END AS status,
    heard_at, CASE WHEN now() > due_at THEN coalesce(heard_at, watched_since) END AS silent_since,
    error, failed_at, paused
FROM state.feeds;

COMMENT ON VIEW audit.feeds IS 'The health of each feed that `up` watches or has watched.';
COMMENT ON COLUMN audit.feeds.feed IS 'Its name.';
COMMENT ON COLUMN audit.feeds.source IS 'folder, video, rss or mastodon.';
COMMENT ON COLUMN audit.feeds.status IS 'ok, failing (its last try failed), paused, or silent (it is overdue, or nothing watches it).';
COMMENT ON COLUMN audit.feeds.heard_at IS 'When it was last read with success. For live video, when its last segment came.';
COMMENT ON COLUMN audit.feeds.silent_since IS 'When its silence began. Null unless it is silent.';
COMMENT ON COLUMN audit.feeds.error IS 'Why its last try failed. Null once it works again.';
COMMENT ON COLUMN audit.feeds.failed_at IS 'When it last failed.';
COMMENT ON COLUMN audit.feeds.paused IS 'Why it waits: the agents lag, or the disk is nearly full.';
