-- Each feed's counts and pending items, kept up as facts arrive, so that reading them needs no pass over the record.

-- Writers only add rows, so none waits for another. Readers fold them together.
CREATE TABLE state.tallies (
    feed text NOT NULL,
    received bigint NOT NULL DEFAULT 0,
    scored bigint NOT NULL DEFAULT 0,
    rejected bigint NOT NULL DEFAULT 0,
    last_received_at timestamptz
);

CREATE TABLE state.pending (
    item uuid PRIMARY KEY,
    feed text NOT NULL,
    received_at timestamptz NOT NULL,
    ends_at timestamptz
);
CREATE INDEX ON state.pending (feed, received_at);
CREATE INDEX ON state.pending (feed, ends_at) WHERE ends_at IS NOT NULL;

CREATE FUNCTION state.book_items() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO state.pending SELECT item, feed, received_at, aired_at + duration_s * interval '1 second' FROM added;
    INSERT INTO state.tallies (feed, received, last_received_at)
    SELECT feed, count(*), max(received_at) FROM added GROUP BY feed;
    RETURN NULL;
END
$$;

CREATE TRIGGER book AFTER INSERT ON record.items REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION state.book_items();

CREATE FUNCTION state.book_outcomes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM state.pending WHERE item = ANY (ARRAY(SELECT item FROM added));
    INSERT INTO state.tallies (feed, scored, rejected)
    WITH touched AS (
        SELECT item, feed, array_agg(attempt) AS attempts FROM added JOIN record.items USING (item) GROUP BY item, feed
    )
    SELECT feed,
        count(*) FILTER (WHERE latest.scored) - count(*) FILTER (WHERE replaced.scored),
        count(*) FILTER (WHERE NOT latest.scored) - count(*) FILTER (WHERE NOT replaced.scored)
    FROM touched
    CROSS JOIN LATERAL (
        SELECT reason IS NULL AS scored FROM record.outcomes WHERE item = touched.item ORDER BY attempt DESC LIMIT 1
    ) AS latest
    LEFT JOIN LATERAL (
        SELECT reason IS NULL AS scored FROM record.outcomes WHERE item = touched.item AND attempt <> ALL (attempts)
        ORDER BY attempt DESC LIMIT 1
    ) AS replaced ON true
    GROUP BY feed;
    RETURN NULL;
END
$$;

CREATE TRIGGER book AFTER INSERT ON record.outcomes REFERENCING NEW TABLE AS added
FOR EACH STATEMENT EXECUTE FUNCTION state.book_outcomes();
