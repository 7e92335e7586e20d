-- name: bytes
SELECT sum(pg_total_relation_size(oid))::bigint,
    sum(pg_total_relation_size(oid)) FILTER (WHERE relname IN ('leaves', 'checkpoints'))::bigint
FROM pg_class WHERE relkind = 'r' AND relnamespace IN ('record'::regnamespace, 'state'::regnamespace);

-- name: some_items
SELECT item FROM record.items ORDER BY item LIMIT 20;

-- name: history
SELECT * FROM audit.items WHERE item = %s;
SELECT * FROM audit.detections WHERE item = %s;
SELECT * FROM audit.reviews WHERE item = %s;
SELECT * FROM audit.incidents WHERE item = %s;
SELECT * FROM audit.erasures WHERE item = %s;
SELECT * FROM audit.log WHERE item = %s;
