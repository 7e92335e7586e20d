-- name: add_file
INSERT INTO state.model_files VALUES (%s, %b) ON CONFLICT DO NOTHING;

-- name: add
INSERT INTO state.versions (version, task, files, notes, left_out, trial, trained_by)
SELECT %(task)s::text || '-v' || count(*) + 1, %(task)s, %(files)s, %(notes)s, %(left_out)s, %(trial)s, %(by)s
FROM state.versions WHERE task = %(task)s
RETURNING version;

-- name: all
SELECT version AS name, task, files, notes, trial, trained_by, trained_at FROM state.versions ORDER BY trained_at;

-- name: left_out
SELECT left_out FROM state.versions WHERE version = %s;

-- name: promotions
SELECT version, rolls_back FROM record.promotions WHERE task = %s ORDER BY promotion;

-- name: promote
INSERT INTO record.promotions (task, version, files, rolls_back, forced, comparison, promoted_by, promoted_at)
VALUES (%(task)s, %(version)s, %(files)s, %(rolls_back)s, %(forced)s, %(comparison)s, %(by)s, clock_timestamp());
