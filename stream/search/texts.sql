-- name: among_latest
-- OFFSET keeps Postgres to one item at a time, and out of the text indexes.
SELECT item
FROM (
    SELECT * FROM state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s)
    WHERE kind IN ('scan', 'post')
    ORDER BY listed_at DESC, kind, part, item
    LIMIT %(reach)s
) AS latest, LATERAL (
    SELECT analysis FROM record.analyses
    JOIN record.texts_holding(NULL, %(word)s, %(patterns)s, %(more_patterns)s, record.short_words(%(words)s)) USING (analysis)
    WHERE item = latest.item
    OFFSET 0
) AS holding
WHERE (SELECT true FROM record.current_analyses WHERE analysis = holding.analysis)
ORDER BY listed_at DESC, kind, part, item
LIMIT %(wanted)s;

-- name: through_index
WITH holding AS MATERIALIZED (
    SELECT * FROM record.texts_holding(%(feed)s, %(word)s, %(patterns)s, %(more_patterns)s, record.short_words(%(words)s))
)
SELECT item
FROM (
    SELECT analysis, passing.* FROM holding
    JOIN record.analyses USING (analysis)
    JOIN state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) AS passing USING (item)
    ORDER BY listed_at DESC, kind, part, item
    OFFSET 0
) AS latest
WHERE (SELECT true FROM record.current_analyses WHERE analysis = latest.analysis)
ORDER BY listed_at DESC, kind, part, item
LIMIT %(wanted)s;
