-- name: size
SELECT split_part(reloptions[1], '=', 2)::integer, greatest(reltuples, 1)
FROM pg_class WHERE oid = to_regclass('record.embeddings_by_likeness');

-- name: pages
SELECT pg_relation_size('record.embeddings') / current_setting('block_size')::integer;

-- name: count
SELECT count(*) FROM record.embeddings TABLESAMPLE SYSTEM (%s) WHERE encoder LIKE 'clip-%%';

-- name: take_turn
SELECT pg_try_advisory_lock(hashtextextended('search index', 0));

-- name: allow_memory
SET maintenance_work_mem = '512MB';

-- name: drop_next
-- An interrupted build leaves it behind.
DROP INDEX CONCURRENTLY IF EXISTS record.embeddings_by_likeness_next;

-- name: build_next
CREATE INDEX CONCURRENTLY embeddings_by_likeness_next ON record.embeddings
USING ivfflat ((vector::halfvec(512)) halfvec_ip_ops) WITH (lists = {lists})
WHERE encoder LIKE 'clip-%';

-- name: drop_old
DROP INDEX CONCURRENTLY IF EXISTS record.embeddings_by_likeness;

-- name: rename_next
ALTER INDEX record.embeddings_by_likeness_next RENAME TO embeddings_by_likeness;
