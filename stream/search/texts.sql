-- name: containing
-- The index cannot serve ALL, so the two longest words are also asked for by themselves.
SELECT item
FROM record.texts
JOIN record.current_analyses USING (analysis)
JOIN state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) USING (item)
WHERE text ILIKE %(first)s AND (%(second)s::text IS NULL OR text ILIKE %(second)s)
    AND (text ILIKE ALL (%(likes)s) AND text ~* ALL (%(phrases)s::text[])) IS TRUE
    AND %(kind)s::text IS DISTINCT FROM 'segment'
ORDER BY received_at DESC, analysis DESC
LIMIT %(count)s OFFSET %(skip)s;
