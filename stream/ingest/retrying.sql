-- name: messages
-- An attempt that has no outcome yet is sent again under its own number, so asking twice does no harm.
SELECT message::text, 1 + coalesce((SELECT max(attempt) FROM record.outcomes WHERE outcomes.item = contents.item), 0)
FROM record.contents
WHERE item = ANY (%b) AND jsonb_typeof(message) = 'object'
    AND NOT EXISTS (SELECT FROM record.erasures WHERE erasures.item = contents.item);

-- name: rejected
-- Also videos of which only some minutes were rejected. Nothing is kept of a webcam's frames.
SELECT DISTINCT item, received_at
FROM record.current_analyses JOIN record.items USING (item)
WHERE reason IS NOT NULL AND kind <> 'webcam' AND (%(feed)s::text IS NULL OR feed = %(feed)s)
    AND NOT EXISTS (SELECT FROM state.pending WHERE pending.item = items.item)
    AND NOT EXISTS (SELECT FROM record.erasures WHERE erasures.item = items.item AND scope = 'all')
ORDER BY received_at;

-- name: pending
SELECT item, pending.received_at
FROM state.pending JOIN record.items USING (item, feed)
WHERE kind <> 'webcam' AND (%(feed)s::text IS NULL OR feed = %(feed)s)
ORDER BY received_at;

-- name: ended
-- An item that is erased meanwhile gets no further outcome.
SELECT item, reason IS NOT NULL
FROM unnest(%b::uuid[], %b::smallint[]) AS asked (item, attempt)
LEFT JOIN record.outcomes USING (item, attempt)
WHERE finished_at IS NOT NULL OR EXISTS (SELECT FROM record.erasures WHERE erasures.item = asked.item AND scope = 'all');
