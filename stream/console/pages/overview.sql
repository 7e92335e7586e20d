-- name: health
SELECT feed, source, status, silent_since, coalesce(paused, error) AS trouble FROM audit.feeds;
