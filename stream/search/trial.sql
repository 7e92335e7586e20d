-- name: compare
SELECT analysis, start_s, picture, -(vector <#> %s) AS similarity
FROM record.embeddings TABLESAMPLE SYSTEM (%s) REPEATABLE (0)
WHERE encoder LIKE 'clip-%%'
    AND (SELECT true FROM record.current_analyses WHERE analysis = embeddings.analysis)
ORDER BY similarity DESC;

-- name: items
SELECT analysis, item FROM record.analyses WHERE analysis = ANY (%s);
