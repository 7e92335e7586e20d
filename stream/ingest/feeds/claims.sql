-- name: claim
SELECT pg_try_advisory_lock(hashtextextended('mediawatch reader of ' || %s, 0));
