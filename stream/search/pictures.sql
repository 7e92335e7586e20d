-- name: any
SELECT FROM record.embeddings WHERE encoder LIKE 'clip-%' LIMIT 1;

-- name: vector_of
SELECT vector
FROM record.embeddings JOIN record.current_analyses USING (analysis)
WHERE item = %(item)s AND encoder LIKE 'clip-%%'
ORDER BY start_s > %(second)s, abs(start_s - %(second)s), picture
LIMIT 1;

-- name: use_index
SELECT set_config('ivfflat.probes', %s, true), set_config('enable_seqscan', 'off', true), set_config('work_mem', '32MB', true);

-- name: plan_freely
SET LOCAL enable_seqscan = on;

-- name: outwards
-- Walk from the nearest outwards, and test the filters only on as many as it takes.
SELECT record.minute_of(item, start_s), item, start_s, picture, -distance
FROM (
    SELECT analysis, start_s, picture, vector::halfvec(512) <#> %(vector)s AS distance
    FROM record.embeddings
    WHERE encoder LIKE 'clip-%%' AND (%(kind)s::text IS NULL OR record.kind_of(start_s, picture) = %(kind)s)
    ORDER BY distance
    LIMIT %(most)s OFFSET 0
) AS near, LATERAL (
    SELECT analysis, item FROM record.analyses
    JOIN state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) USING (item)
    WHERE analysis = near.analysis
    LIMIT 1
) AS passing
WHERE (SELECT true FROM record.current_analyses WHERE analysis = passing.analysis)
ORDER BY distance
LIMIT %(limit)s;

-- name: among
SELECT record.minute_of(item, start_s), item, start_s, picture, -(vector <#> %(vector)s) AS similarity
FROM (
    SELECT item FROM state.matching_items(%(feed)s, %(kind)s, %(flagged)s, %(since)s, %(before)s) LIMIT %(most)s
) AS passing
JOIN record.current_analyses USING (item)
JOIN record.embeddings USING (analysis)
WHERE encoder LIKE 'clip-%%'
ORDER BY similarity DESC
LIMIT %(limit)s;
