-- name: postponed
-- What is quicker to make once than to keep up row by row, as the statements that drop it and make it again.
WITH tables AS (
    SELECT unnest('{record.items,record.contents,record.analyses,record.outcomes,record.texts,record.embeddings}'::regclass[]) AS id
)
SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
FROM pg_index JOIN tables ON id = indrelid
WHERE NOT indisunique AND indrelid <> 'record.embeddings'::regclass
UNION ALL
SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', id, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s NOT VALID', id, conname, pg_get_constraintdef(oid))
FROM pg_constraint JOIN tables ON id = conrelid
WHERE contype = 'f'
UNION ALL
SELECT 'ALTER TABLE record.analyses DISABLE TRIGGER skip_erased', 'ALTER TABLE record.analyses ENABLE TRIGGER skip_erased';

-- name: clear
SET maintenance_work_mem = '1GB';
TRUNCATE record.texts;
ALTER TABLE record.texts SET UNLOGGED;
ALTER TABLE record.embeddings SET UNLOGGED;

-- name: analyses
SELECT analysis FROM record.analyses JOIN record.items USING (item) WHERE feed = %s ORDER BY analysis;

-- name: texts
COPY record.texts (analysis, text, in_feed) FROM STDIN (FORMAT binary);

-- name: embeddings
COPY record.embeddings (analysis, start_s, picture, encoder, vector) FROM STDIN (FORMAT binary);

-- name: other_embeddings
-- No search reads them, but they lie among the pictures' own.
INSERT INTO record.embeddings (analysis, encoder, vector)
SELECT analysis, 'text-generated', array_fill(0.036, '{768}')::halfvec FROM record.texts
WHERE analysis BETWEEN %(first)s AND %(last)s;

-- name: terms
INSERT INTO record.models (model, task, method, threshold, recipe)
VALUES ('tobacco_term-generated', 'tobacco_term', 'default', 0.5, '{"generated": true}');
INSERT INTO record.detections (analysis, task, score, flagged, model, detail)
SELECT analysis, 'tobacco_term', 0.5 + random() / 2, true, 'tobacco_term-generated', '{"term": "cigar", "start": 0, "end": 1}'
FROM record.texts WHERE analysis % 200 = 0;
SELECT state.refresh_flags(ARRAY(SELECT item FROM record.analyses JOIN record.texts USING (analysis) WHERE analysis % 200 = 0));

-- name: reviews
-- A fifth of the flags have been reviewed, and a fifth of those overturned.
INSERT INTO record.reviews (decision, item, task, present, flagged, model, reviewer)
SELECT gen_random_uuid(), item, task, random() > 0.2, true, task || '-generated', 'generated'
FROM state.flags WHERE random() < 0.2 AND task <> 'smoking';

-- name: rejections
INSERT INTO record.outcomes (item, attempt, reason, finished_at)
SELECT item, 2, 'generated', received_at FROM record.items WHERE kind <> 'segment' AND random() < 0.003;
