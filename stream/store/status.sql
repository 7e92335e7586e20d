-- name: fold_tallies
WITH folded AS (
    DELETE FROM state.tallies
    WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM state.tallies
        WHERE feed IN (SELECT feed FROM state.tallies GROUP BY feed HAVING count(*) > 100)
        FOR UPDATE SKIP LOCKED
    ))
    RETURNING *
)
INSERT INTO state.tallies
SELECT feed, sum(received), sum(scored), sum(rejected), max(last_received_at) FROM folded GROUP BY feed;

-- name: feed_counts
WITH counts AS (
    SELECT feed, sum(received) AS received, sum(scored) AS scored, sum(rejected) AS rejected,
        sum(received - scored - rejected) AS pending, max(last_received_at) AS last_received_at
    FROM state.tallies
    GROUP BY feed
)
SELECT counts.*, item AS oldest_pending, source AS oldest_pending_source, received_at AS oldest_pending_since
FROM counts
LEFT JOIN LATERAL (
    SELECT item, received_at FROM state.pending WHERE feed = counts.feed ORDER BY received_at LIMIT 1
) AS oldest ON true
LEFT JOIN record.contents USING (item)
ORDER BY feed;

-- name: feed_health
SELECT feed, status, heard_at, silent_since, error, paused FROM audit.feeds WHERE feed = ANY (%s::text[]) ORDER BY feed;
