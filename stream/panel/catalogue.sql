-- name: add
-- Ratings are about one video, so a name never moves to another.
INSERT INTO state.adverts AS known (advert, duration_s, media_type, video) VALUES (%s, %s, %s, %b)
ON CONFLICT (advert) DO UPDATE SET retired = false WHERE known.video = excluded.video;

-- name: retire
UPDATE state.adverts SET retired = true WHERE advert = %s;

-- name: listing
SELECT advert, duration_s, retired, count(viewing) AS viewings, count(rating) AS ratings, round(avg(rating), 2)::float8 AS mean_rating
FROM state.adverts LEFT JOIN state.viewings USING (advert)
GROUP BY advert
ORDER BY advert;

-- name: any
SELECT FROM state.adverts WHERE NOT retired LIMIT 1;

-- name: unseen
-- The least seen first, so that every advert gathers ratings.
SELECT advert FROM state.adverts
WHERE NOT retired AND advert NOT IN (SELECT advert FROM state.viewings WHERE viewer = %s)
ORDER BY (SELECT count(*) FROM (SELECT FROM state.viewings WHERE advert = adverts.advert LIMIT 1000) AS seen), advert;

-- name: part
SELECT substring(video FROM %s FOR %s) FROM state.adverts WHERE advert = %s;
