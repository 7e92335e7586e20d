-- name: counts
SELECT (
    SELECT count(*) FROM state.flags
    WHERE task = %(task)s AND stands AND received_at >= start AND received_at < start + %(step)s
)
FROM unnest(%(starts)s::timestamptz[]) AS start
ORDER BY start;

-- name: tasks
-- Hop along the index from one task to the next.
WITH RECURSIVE tasks (task) AS (
    SELECT min(task) FROM state.flags WHERE stands
    UNION ALL
    SELECT (SELECT min(task) FROM state.flags WHERE stands AND task > tasks.task) FROM tasks WHERE task IS NOT NULL
)
SELECT task FROM tasks WHERE task IS NOT NULL
UNION
SELECT 'search:' || name FROM state.saved_searches WHERE live
ORDER BY task;
