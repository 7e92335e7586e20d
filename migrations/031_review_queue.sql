-- One row for each item and task that a model flagged or a reviewer found. It is derived from the record.
CREATE TABLE state.flags (
    item uuid REFERENCES record.contents ON DELETE CASCADE,
    task text,
    feed text NOT NULL,
    kind text NOT NULL,
    received_at timestamptz NOT NULL,
    -- False once reviewers have overturned all of it.
    stands boolean NOT NULL,
    -- The highest score that nobody has reviewed.
    waiting double precision,
    PRIMARY KEY (item, task)
);
CREATE INDEX ON state.flags (waiting) WHERE waiting IS NOT NULL;
CREATE INDEX ON state.flags (task, waiting) WHERE waiting IS NOT NULL;
CREATE INDEX ON state.flags (feed, task, waiting) WHERE waiting IS NOT NULL;
CREATE INDEX ON state.flags (task, received_at) WHERE stands;

CREATE FUNCTION state.refresh_flags(changed uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM state.flags WHERE item = ANY (changed);
    INSERT INTO state.flags
    WITH found AS (
        SELECT item, task, reviewed IS NOT false AS stands, CASE WHEN reviewed IS NULL THEN score END AS waiting
        FROM record.reviewed_detections
        WHERE item = ANY (changed) AND flagged AND task <> 'rating'
        UNION ALL
        SELECT item, task, true, NULL FROM record.standing_reviews AS said
        WHERE item = ANY (changed) AND present AND NOT EXISTS (
            SELECT FROM record.standing_reviews AS later
            WHERE (later.item, later.task) = (said.item, said.task)
                AND later.review > said.review AND later.span @> said.span
        )
    )
    SELECT item, task, feed, kind, received_at, bool_or(stands), max(waiting)
    FROM found JOIN record.items USING (item) JOIN record.contents USING (item)
    GROUP BY item, task, feed, kind, received_at
    ON CONFLICT (item, task) DO UPDATE SET stands = excluded.stands, waiting = excluded.waiting;
END
$$;

CREATE FUNCTION state.flag_added() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM state.refresh_flags(array_agg(DISTINCT item)) FROM added HAVING count(*) > 0;
    RETURN NULL;
END
$$;

CREATE TRIGGER flag AFTER INSERT ON record.outcomes REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION state.flag_added();
CREATE TRIGGER flag AFTER INSERT ON record.reviews REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION state.flag_added();

-- A question that was put to one reviewer. While it is open, nobody else is handed its items.
CREATE TABLE state.questions (
    question uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    reviewer text NOT NULL,
    task text NOT NULL,
    feed text NOT NULL,
    sampled boolean NOT NULL,
    score double precision,
    items uuid[] NOT NULL,
    detections bigint[] NOT NULL,
    parts jsonb NOT NULL,
    status text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'lapsed', 'skipped', 'answered')),
    decision uuid,
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE UNIQUE INDEX ON state.questions (reviewer) WHERE status = 'open';
CREATE INDEX ON state.questions (reviewer, changed_at);
CREATE INDEX ON state.questions (changed_at);

-- Ids are hashes, so a walk along this index from a random id meets items in random order.
CREATE INDEX ON record.items (feed, kind, item);
