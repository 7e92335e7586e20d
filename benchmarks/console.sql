-- name: postponed
-- What is quicker to make once than to keep up row by row, as the statements that drop it and make it again.
WITH tables AS (
    SELECT unnest('{record.items,record.contents,record.analyses,record.outcomes,record.texts,record.embeddings}'::regclass[]) AS id
)
SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
FROM pg_index JOIN tables ON id = indrelid
WHERE NOT indisunique
UNION ALL
SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', id, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s NOT VALID', id, conname, pg_get_constraintdef(oid))
FROM pg_constraint JOIN tables ON id = conrelid
WHERE contype = 'f'
UNION ALL
SELECT 'ALTER TABLE record.analyses DISABLE TRIGGER skip_erased', 'ALTER TABLE record.analyses ENABLE TRIGGER skip_erased';

-- name: pool
CREATE TEMPORARY TABLE pool AS
SELECT number, l2_normalize(ARRAY(SELECT random_normal() + 0 * number FROM generate_series(1, 512))::halfvec) AS vector
FROM generate_series(0, 1999) AS number;

-- name: embeddings
-- One for each page and segment: a scene that many share, with two details that differ.
INSERT INTO record.embeddings (analysis, start_s, encoder, vector)
SELECT analysis, CASE kind WHEN 'segment' THEN 0 END, 'clip-generated',
    l2_normalize(scene.vector + scene.vector + one.vector + other.vector)
FROM record.analyses
JOIN record.items USING (item)
JOIN pool AS scene ON scene.number = abs(hashint8extended(analysis, 1) % 2000)
JOIN pool AS one ON one.number = abs(hashint8extended(analysis, 2) % 2000)
JOIN pool AS other ON other.number = abs(hashint8extended(analysis, 3) % 2000)
WHERE kind <> 'post';

-- name: examples
SELECT kind, (SELECT item FROM record.items WHERE kind = kinds.kind LIMIT 1)
FROM unnest('{scan,post,segment}'::text[]) AS kinds (kind);
