-- name: accept
-- Contents are added only with a new item, so a replay cannot bring back what was erased.
-- The fixed order keeps two transactions from deadlocking.
WITH offered AS (
    SELECT * FROM jsonb_to_recordset(%(rows)s) AS offered (
        item uuid, feed text, kind text, part integer, title text, aired_at timestamptz, duration_s float8,
        post uuid, source text, source_id text, author text, meta jsonb, media text[], message jsonb
    )
), new AS (
    INSERT INTO record.items (item, feed, kind, part, title, aired_at, duration_s, post)
    SELECT item, feed, kind, part, title, aired_at, duration_s, post FROM offered ORDER BY item
    ON CONFLICT DO NOTHING
    RETURNING item
)
INSERT INTO record.contents (item, source, source_id, author, meta, media, message)
SELECT item, source, source_id, author, meta, media, message FROM offered JOIN new USING (item);

-- name: analysed
SELECT item, attempt, piece
FROM jsonb_to_recordset(%(rows)s) AS asked (item uuid, attempt smallint, piece integer)
JOIN record.analyses USING (item, attempt, piece);
