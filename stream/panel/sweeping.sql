-- name: overdue
-- Under its viewing's lock, so that an agent cannot count a frame that is being rejected.
SELECT item, feed, message FROM state.pending JOIN state.samples USING (item) JOIN state.viewings USING (viewing)
WHERE received_at < now() - make_interval(secs => %s)
ORDER BY viewing, received_at LIMIT 500
FOR NO KEY UPDATE OF viewings;

-- name: abandon
UPDATE state.viewings SET status = 'abandoned', changed_at = clock_timestamp()
WHERE viewing IN (
    SELECT viewing FROM state.viewings
    WHERE status = 'watching' AND changed_at < now() - make_interval(secs => %s)
        AND NOT EXISTS (SELECT FROM state.samples JOIN state.pending USING (item) WHERE viewing = viewings.viewing)
    FOR NO KEY UPDATE SKIP LOCKED
);
