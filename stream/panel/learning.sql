-- name: rated
SELECT viewer, advert, rating, series, expression_sum / rated, change_sum, compared
FROM state.viewings
WHERE rating IS NOT NULL AND compared > 0 AND encoder = %s
ORDER BY started_at, viewing;

-- name: by_other_encoders
SELECT count(*) FROM state.viewings WHERE rating IS NOT NULL AND compared > 0 AND encoder <> %s;
