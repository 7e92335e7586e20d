-- name: sizes
SELECT kind, split_part(reloptions[1], '=', 2)::integer, greatest(reltuples, 1)
FROM unnest('{scan,post,segment}'::text[]) AS kind
JOIN pg_class ON oid = to_regclass('record.likeness_' || kind);

-- name: pages
SELECT pg_relation_size('record.embeddings') / current_setting('block_size')::integer;

-- name: count
SELECT record.kind_of(start_s, picture), count(*) FROM record.embeddings TABLESAMPLE SYSTEM (%s)
WHERE encoder LIKE 'clip-%%'
GROUP BY 1;

-- name: take_turn
SELECT pg_try_advisory_lock(hashtextextended('search index', 0));

-- name: allow_memory
SET maintenance_work_mem = '512MB';

-- name: drop_next
-- An interrupted build leaves it behind.
DROP INDEX CONCURRENTLY IF EXISTS record.likeness_next;

-- name: build_next
CREATE INDEX CONCURRENTLY likeness_next ON record.embeddings
USING ivfflat ((vector::halfvec(512)) halfvec_ip_ops) WITH (lists = {lists})
WHERE encoder LIKE 'clip-%' AND record.kind_of(start_s, picture) = {kind};

-- name: drop_old
DROP INDEX CONCURRENTLY IF EXISTS record.{index};

-- name: rename_next
ALTER INDEX record.likeness_next RENAME TO {index};
