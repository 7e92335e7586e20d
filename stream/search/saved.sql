-- name: all
SELECT name, vector, words, item, threshold, live, saved_by, saved_at FROM state.saved_searches ORDER BY name;

-- name: save
INSERT INTO state.saved_searches (name, vector, words, item, threshold, saved_by)
VALUES (%s, %s, %s, %s, %s, %s)
ON CONFLICT DO NOTHING;

-- name: adjust
UPDATE state.saved_searches SET threshold = %s, live = %s WHERE name = %s;

-- name: remove
DELETE FROM state.saved_searches WHERE name = %s;
