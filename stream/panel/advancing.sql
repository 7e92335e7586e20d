-- name: consented
SELECT viewing FROM state.viewings WHERE viewing = ANY (%s);

-- name: lock
-- Two agents may hold one partition for a moment. The fixed order keeps them from deadlocking.
SELECT viewing, viewer, advert, status, rating,
    expected, rated, rating_sum, expression_sum, compared, change_sum, encoder, series
FROM state.viewings WHERE viewing = ANY (%s) ORDER BY viewing FOR NO KEY UPDATE;

-- name: save
UPDATE state.viewings SET status = %(status)s, rating = %(rating)s, rated = %(rated)s, rating_sum = %(rating_sum)s,
    expression_sum = %(expression_sum)s, compared = %(compared)s, change_sum = %(change_sum)s, encoder = %(encoder)s,
    series = %(series)s, changed_at = clock_timestamp()
WHERE viewing = %(viewing)s;
