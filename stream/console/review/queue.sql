-- name: waiting
SELECT task, feed, count(*) AS items FROM state.flags WHERE waiting IS NOT NULL GROUP BY feed, task ORDER BY feed, task;

-- name: progress
SELECT count(*) FILTER (WHERE status = 'answered'), count(*) FILTER (WHERE status = 'skipped')
FROM state.questions
WHERE reviewer = %(reviewer)s AND changed_at > now() - %(skip)s;

-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('review queue', 0));

-- name: avoid
WITH skipped AS (
    SELECT * FROM state.questions WHERE reviewer = %(reviewer)s AND status = 'skipped' AND changed_at > now() - %(skip)s
)
SELECT ARRAY(
        SELECT unnest(items) FROM state.questions
        WHERE status = 'open' AND reviewer <> %(reviewer)s AND changed_at > now() - %(hold)s
    ),
    ARRAY(SELECT unnest(detections) FROM skipped),
    ARRAY(SELECT unnest(items) FROM skipped WHERE sampled);

-- name: still_open
-- Unless its item was erased meanwhile, or it was answered on the item's page.
SELECT task, feed, sampled, score, parts, question FROM state.questions
WHERE reviewer = %(reviewer)s AND status = 'open'
    AND cardinality(items) = (SELECT count(*) FROM record.contents WHERE item = ANY (items))
    AND cardinality(detections) = (
        SELECT count(*) FROM record.reviewed_detections WHERE detection = ANY (detections) AND reviewed IS NULL
    );

-- name: lapse
UPDATE state.questions SET status = 'lapsed' WHERE reviewer = %(reviewer)s AND status = 'open';

-- name: ask
WITH old AS (DELETE FROM state.questions WHERE changed_at < now() - %(memory)s)
INSERT INTO state.questions (question, reviewer, task, feed, sampled, score, items, detections, parts)
VALUES (%(id)s, %(reviewer)s, %(task)s, %(feed)s, %(sampled)s, %(score)s, %(items)s, %(detections)s, %(parts)s);

-- name: take
SELECT status, task, feed, sampled, score, parts, question FROM state.questions
WHERE question = %(question)s AND reviewer = %(reviewer)s
FOR UPDATE;

-- name: mark
UPDATE state.questions SET status = %s, decision = %s, changed_at = clock_timestamp() WHERE question = %s;

-- name: last
SELECT question, decision FROM state.questions
WHERE reviewer = %(reviewer)s AND status IN ('answered', 'skipped') AND changed_at > now() - %(skip)s
ORDER BY changed_at DESC
LIMIT 1;

-- name: forget_skips
UPDATE state.questions SET status = 'lapsed' WHERE reviewer = %s AND status = 'skipped';
