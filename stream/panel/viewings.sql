-- name: drop_unwatched
-- A page that was opened and closed again has used up no advert.
DELETE FROM state.viewings
WHERE viewer = %s AND NOT EXISTS (SELECT FROM state.samples WHERE samples.viewing = viewings.viewing);

-- name: last_recommendation
SELECT recommendation FROM state.viewings LEFT JOIN state.recommendations USING (viewing)
WHERE viewer = %s ORDER BY started_at DESC LIMIT 1;

-- name: ratings_of_advert
SELECT coalesce(sum(rating), 0), count(rating) FROM state.viewings WHERE advert = %s;

-- name: begin
INSERT INTO state.viewings (viewer, advert, expected) VALUES (%s, %s, %s) RETURNING viewing;

-- name: own
SELECT viewing, advert, duration_s, media_type,
    EXISTS (SELECT FROM state.recommendations WHERE viewing = viewings.viewing) AS switch
FROM state.viewings JOIN state.adverts USING (advert)
WHERE viewing = %s AND viewer = %s
FOR KEY SHARE OF viewings;
