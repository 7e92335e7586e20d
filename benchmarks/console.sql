-- name: examples
-- Ids are hashes, so the first few are as good as random.
SELECT kind, ARRAY(
    SELECT item FROM record.items WHERE kind = kinds.kind AND item NOT IN (SELECT item FROM record.outcomes WHERE reason IS NOT NULL)
    ORDER BY item LIMIT %s
)
FROM unnest('{scan,post,segment}'::text[]) AS kinds (kind);
