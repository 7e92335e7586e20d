-- name: sample
WITH old AS (DELETE FROM state.disk_samples WHERE sampled_at < now() - interval '3 days')
INSERT INTO state.disk_samples (disk, free_bytes)
SELECT %(disk)s, %(free)s
WHERE NOT EXISTS (SELECT FROM state.disk_samples WHERE disk = %(disk)s AND sampled_at > now() - interval '5 minutes')
ON CONFLICT DO NOTHING;

-- name: bytes_per_day
-- The median of the slopes between every two hours of the last two days, which one clean-up or one big file cannot sway.
WITH points AS (
    SELECT DISTINCT ON (date_trunc('hour', sampled_at)) sampled_at, free_bytes FROM state.disk_samples
    WHERE disk = %(disk)s AND sampled_at > now() - interval '2 days'
    ORDER BY date_trunc('hour', sampled_at), sampled_at
), known AS (
    TABLE points UNION ALL SELECT now(), %(free)s
)
SELECT percentile_cont(0.5) WITHIN GROUP (
    ORDER BY (earlier.free_bytes - later.free_bytes) * 86400.0 / extract(epoch FROM later.sampled_at - earlier.sampled_at)
)
FROM known AS earlier JOIN known AS later ON later.sampled_at >= earlier.sampled_at + interval '30 minutes';
