-- name: switched
SELECT viewing FROM state.recommendations WHERE viewing = ANY (%s);

-- name: erased
SELECT total, clock_timestamp() FROM state.erased_viewings;

-- name: past
-- The overlap covers transactions that had not committed at the last look.
SELECT viewer, advert, rating, series FROM state.viewings
WHERE status <> 'watching' AND changed_at > %s - interval '1 minute';

-- name: own_ratings
SELECT advert, rating FROM state.viewings WHERE viewer = %s AND rating IS NOT NULL;

-- name: add
INSERT INTO state.recommendations (viewing, recommendation) VALUES (%s, %s);
