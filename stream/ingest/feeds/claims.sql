-- name: claim
SELECT pg_try_advisory_lock(hashtextextended('feed ' || %s, 0));
