-- A person's answer. It is tied to a stretch of the item and not to a detection, so it outlives a re-score.
CREATE TABLE record.reviews (
    review bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    decision uuid NOT NULL,
    item uuid NOT NULL REFERENCES record.items,
    task text NOT NULL,
    span numrange NOT NULL DEFAULT '(,)' CHECK (NOT isempty(span)),
    present boolean,
    flagged boolean NOT NULL,
    model text,
    sampled boolean NOT NULL DEFAULT false,
    undoes uuid,
    reviewer text NOT NULL,
    note text,
    reviewed_at timestamptz NOT NULL DEFAULT now(),
    CHECK ((present IS NULL) = (undoes IS NOT NULL))
);
CREATE INDEX ON record.reviews (item, task);
CREATE INDEX ON record.reviews (decision);
CREATE INDEX ON record.reviews (undoes) WHERE undoes IS NOT NULL;

CREATE VIEW record.standing_reviews AS
SELECT * FROM record.reviews AS this
WHERE undoes IS NULL AND NOT EXISTS (SELECT FROM record.reviews AS later WHERE later.undoes = this.decision);

-- Which model a task uses from now on.
CREATE TABLE record.promotions (
    promotion bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task text NOT NULL,
    version text NOT NULL,
    files jsonb NOT NULL DEFAULT '{}',
    rolls_back boolean NOT NULL DEFAULT false,
    forced boolean NOT NULL,
    comparison jsonb NOT NULL,
    promoted_by text NOT NULL,
    promoted_at timestamptz NOT NULL DEFAULT now()
);

-- A review covers a second when it holds its middle, and a term when they overlap.
CREATE VIEW record.reviewed_detections AS
SELECT detections.*, item, analysed_at, (
    SELECT present FROM record.standing_reviews AS said
    WHERE said.item = current_analyses.item AND said.task = detections.task
        AND CASE
            WHEN start_s IS NOT NULL THEN span @> ((start_s + end_s) / 2)::numeric
            ELSE span && numrange((detail ->> 'start')::numeric, (detail ->> 'end')::numeric)
        END
    ORDER BY review DESC LIMIT 1
) AS reviewed
FROM record.detections
JOIN record.current_analyses USING (analysis);

CREATE VIEW audit.reviews AS
SELECT review, decision, item, feed, task, lower(span)::float8 AS span_start, upper(span)::float8 AS span_end,
    CASE WHEN undoes IS NOT NULL THEN 'undo' WHEN present = flagged THEN 'confirmed' ELSE 'overturned' END AS verdict,
    present, flagged, model, sampled,
    undoes IS NULL AND NOT EXISTS (SELECT FROM record.reviews AS later WHERE later.undoes = reviews.decision) AS stands,
    reviewer, note, reviewed_at
FROM record.reviews
JOIN record.items USING (item);

COMMENT ON VIEW audit.reviews IS 'Every answer that a reviewer gave or took back. Where two that stand overlap, the later one counts.';
COMMENT ON COLUMN audit.reviews.review IS 'Its id, in order of time.';
COMMENT ON COLUMN audit.reviews.decision IS 'Shared by the rows of one decision, such as those for each segment of an incident.';
COMMENT ON COLUMN audit.reviews.item IS 'The item that was reviewed.';
COMMENT ON COLUMN audit.reviews.feed IS 'Its feed.';
COMMENT ON COLUMN audit.reviews.task IS 'The question that was answered.';
COMMENT ON COLUMN audit.reviews.span_start IS 'Where the answer starts: a second of a video, or a character of a text. Null for the whole item.';
COMMENT ON COLUMN audit.reviews.span_end IS 'Where it ends.';
COMMENT ON COLUMN audit.reviews.verdict IS 'confirmed when the reviewer agreed with the model, overturned when not, or undo.';
COMMENT ON COLUMN audit.reviews.present IS 'Whether the reviewer found the thing there. Null for an undo.';
COMMENT ON COLUMN audit.reviews.flagged IS 'Whether the model had flagged it.';
COMMENT ON COLUMN audit.reviews.model IS 'That model.';
COMMENT ON COLUMN audit.reviews.sampled IS 'Whether it was drawn at random from the unflagged, to measure misses.';
COMMENT ON COLUMN audit.reviews.stands IS 'False for an undo, and for what was undone.';
COMMENT ON COLUMN audit.reviews.reviewer IS 'The reviewer''s account.';
COMMENT ON COLUMN audit.reviews.note IS 'The reviewer''s note.';
COMMENT ON COLUMN audit.reviews.reviewed_at IS 'When it was given.';
