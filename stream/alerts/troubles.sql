-- name: note_present
-- A trouble ends once nobody has seen it for a while: it may flicker, and another machine may not see it at all.
WITH ended AS (
    DELETE FROM state.troubles
    WHERE type = %(type)s AND subject <> ALL (%(subjects)s::text[]) AND seen_at < now() - interval '2 minutes'
), lasting AS (
    UPDATE state.troubles SET seen_at = now() WHERE type = %(type)s AND subject = ANY (%(subjects)s::text[])
)
INSERT INTO state.troubles SELECT %(type)s, unnest(%(subjects)s::text[])
ON CONFLICT DO NOTHING
RETURNING subject;
