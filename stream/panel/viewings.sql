-- name: resume_unwatched
-- A page that was opened and closed again has used up no advert. Its viewing stays, as messages may be on their way.
UPDATE state.viewings SET status = 'watching', changed_at = clock_timestamp()
WHERE viewer = %s AND advert IN (SELECT advert FROM state.adverts WHERE NOT retired)
    AND NOT EXISTS (SELECT FROM state.samples WHERE samples.viewing = viewings.viewing)
RETURNING viewing;

-- name: last_recommendation
SELECT recommendation FROM state.viewings LEFT JOIN state.recommendations USING (viewing)
WHERE viewer = %s ORDER BY started_at DESC LIMIT 1;

-- name: ratings_of_advert
SELECT coalesce(sum(rating), 0), count(rating) FROM state.viewings WHERE advert = %s;

-- name: begin
INSERT INTO state.viewings (viewer, advert, expected) VALUES (%s, %s, %s) RETURNING viewing;

-- name: own
-- With nothing to switch to, the advert plays on.
SELECT viewing, advert, duration_s, media_type,
    EXISTS (
        SELECT FROM state.recommendations WHERE viewing = viewings.viewing AND recommendation -> 'suggestions' <> '[]'
    ) AS switch
FROM state.viewings JOIN state.adverts USING (advert)
WHERE viewing = %s AND viewer = %s
FOR KEY SHARE OF viewings;

-- name: skip_flush
SET LOCAL synchronous_commit = off;
