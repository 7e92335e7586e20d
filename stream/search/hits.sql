-- name: describe
SELECT item, feed, kind, part, status, reason, source, title, aired_at,
    status = 'scored' AND record.has_files(item) AS has_picture,
    ARRAY(SELECT task FROM state.flags WHERE item = items.item AND stands ORDER BY task) AS flags,
    (
        SELECT concat(
            CASE WHEN start > 1 THEN '…' END,
            substr(text, start, %(length)s),
            CASE WHEN length(text) >= start + %(length)s THEN '…' END
        )
        FROM record.texts JOIN record.current_analyses USING (analysis),
        LATERAL greatest(1, strpos(lower(text), lower(%(phrase)s)) - %(length)s / 3) AS start
        WHERE item = items.item
        LIMIT 1
    ) AS excerpt
FROM audit.items
WHERE item = ANY (%(items)s);

-- name: newest
SELECT item FROM state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s)
ORDER BY listed_at DESC, kind, part, item
LIMIT %(count)s OFFSET %(skip)s;

-- name: rejected
SELECT item FROM record.latest_outcomes
JOIN state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) USING (item)
WHERE reason IS NOT NULL
ORDER BY finished_at DESC, part, item
LIMIT %(count)s OFFSET %(skip)s;

-- name: count
SELECT count(*) FROM (
    SELECT FROM state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) LIMIT %(most)s
) AS passing;
