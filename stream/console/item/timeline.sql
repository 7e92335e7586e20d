-- name: bars
SELECT min(start_s), max(end_s), (array_agg(start_s ORDER BY score DESC, start_s))[1], max(score), bool_or(flagged)
FROM record.detections JOIN record.current_analyses USING (analysis)
WHERE item = %(item)s AND task = %(task)s AND start_s >= %(start)s AND start_s < %(end)s
    AND piece BETWEEN floor(%(start)s / 60) - 1 AND %(end)s / 60
GROUP BY floor(start_s / %(step)s)
ORDER BY 1;

-- name: gaps
SELECT start_s, end_s FROM audit.gaps WHERE item = %(item)s;
