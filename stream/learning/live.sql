-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('mediawatch models', 0));

-- name: live_files
SELECT DISTINCT ON (task) task, files FROM record.promotions ORDER BY task, promotion DESC;

-- name: content
SELECT content FROM state.model_files WHERE sha256 = %s;
