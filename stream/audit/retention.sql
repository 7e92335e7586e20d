-- name: take_turn
SELECT pg_try_advisory_xact_lock(hashtextextended('mediawatch retention', 0));

-- name: due
-- Age counts from receipt, so an old archive is not deleted on the day that it is sent.
SELECT item FROM record.items JOIN record.contents USING (item)
WHERE feed = %(feed)s AND received_at < now() - %(days)s * interval '24 hours'
    AND NOT EXISTS (SELECT FROM record.erasures WHERE item = items.item AND scope = %(scope)s)
    AND NOT EXISTS (SELECT FROM record.held_items WHERE item = items.item)
    AND EXISTS (
        SELECT FROM record.latest_outcomes WHERE item = items.item AND (reason IS NULL OR %(scope)s = 'all')
    )
    AND (%(scope)s = 'all' OR media <> '{}'
        AND NOT EXISTS (SELECT FROM record.reviews WHERE item = items.item)
        AND NOT EXISTS (
            SELECT FROM record.analyses JOIN record.detections USING (analysis) WHERE item = items.item AND flagged
        )
    );
