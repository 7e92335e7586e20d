-- name: feed_counts
WITH counts AS (
    SELECT feed, count(*) AS received,
        count(*) FILTER (WHERE status = 'scored') AS scored,
        count(*) FILTER (WHERE status = 'rejected') AS rejected,
        count(*) FILTER (WHERE status = 'pending') AS pending,
        max(received_at) AS last_received_at,
        min(received_at) FILTER (WHERE status = 'pending') AS oldest_pending_since,
        (array_agg(item ORDER BY received_at, item) FILTER (WHERE status = 'pending'))[1] AS oldest_pending
    FROM audit.items
    GROUP BY feed
)
SELECT counts.*, source AS oldest_pending_source
FROM counts LEFT JOIN record.contents ON item = oldest_pending
ORDER BY feed;
