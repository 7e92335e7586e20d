-- name: decide
INSERT INTO record.reviews (decision, reviewer, note, item, task, span, present, flagged, model, sampled)
SELECT %(decision)s, %(reviewer)s, %(note)s, item, task, numrange(start, "end"), present, flagged, model, sampled
FROM jsonb_to_recordset(%(rows)s) AS (
    item uuid, task text, start numeric, "end" numeric, present boolean, flagged boolean, model text, sampled boolean
);

-- name: undo
INSERT INTO record.reviews (decision, reviewer, undoes, item, task, span, flagged, model)
SELECT %(decision)s, %(reviewer)s, decision, item, task, span, flagged, model
FROM record.standing_reviews
WHERE decision = %(undoes)s
ORDER BY review;

-- name: rejoin_incidents
SELECT state.rejoin(ARRAY(
    SELECT analysis FROM record.analyses
    WHERE item IN (SELECT item FROM record.reviews WHERE decision = %s AND task = 'smoking')
));
