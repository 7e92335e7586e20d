-- name: among_latest
SELECT item
FROM (
    SELECT * FROM state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s)
    WHERE kind IN ('scan', 'post')
    ORDER BY listed_at DESC, kind, part, item
    LIMIT %(reach)s
) AS latest, LATERAL (
    SELECT FROM record.current_analyses
    JOIN record.texts_holding(%(likes)s, %(phrases)s, record.short_words(%(words)s), NULL, NULL) USING (analysis)
    WHERE item = latest.item
    LIMIT 1
) AS holding
ORDER BY listed_at DESC, kind, part, item
LIMIT %(wanted)s;

-- name: through_index
WITH holding AS MATERIALIZED (
    SELECT analysis FROM record.texts_holding(%(likes)s, %(phrases)s, record.short_words(%(words)s), %(one)s, %(other)s)
), passing AS MATERIALIZED (
    SELECT listed.* FROM holding
    JOIN record.current_analyses USING (analysis)
    JOIN state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) AS listed USING (item)
)
SELECT item FROM passing ORDER BY listed_at DESC, kind, part, item LIMIT %(wanted)s;
