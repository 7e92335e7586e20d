-- name: note_present
WITH ended AS (DELETE FROM state.troubles WHERE type = %(type)s AND subject <> ALL (%(subjects)s::text[]))
INSERT INTO state.troubles SELECT %(type)s, unnest(%(subjects)s::text[])
ON CONFLICT DO NOTHING
RETURNING subject;
