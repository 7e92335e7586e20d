CREATE INDEX ON record.items (received_at);
CREATE INDEX ON record.items (feed, received_at);
CREATE INDEX ON record.outcomes (finished_at) WHERE reason IS NOT NULL;

-- The filters of a search; a null one lets all pass. Postgres plans this as part of the query that calls it.
CREATE FUNCTION state.matching_items(
    of_feed text, of_kind text, flagged_as text, since timestamptz, before timestamptz
) RETURNS SETOF record.items LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT items.* FROM record.items
    LEFT JOIN state.flags ON flags.item = items.item AND task = flagged_as AND stands
    WHERE (of_feed IS NULL OR items.feed = of_feed)
        AND (kind = of_kind OR of_kind IS NULL AND kind <> 'webcam')
        AND (flagged_as IS NULL OR task IS NOT NULL)
        AND (since IS NULL OR aired_at >= since)
        AND (before IS NULL OR aired_at < before);
END;

-- A search kept as a detector. A picture matches when the cosine of its CLIP embedding reaches the threshold.
CREATE TABLE state.saved_searches (
    name text PRIMARY KEY,
    words text,
    -- The archived item whose picture it looks for, if any. Erasing that item removes it.
    item uuid REFERENCES record.contents ON DELETE CASCADE,
    vector halfvec(512) NOT NULL,
    threshold double precision NOT NULL CHECK (threshold > 0 AND threshold < 1),
    live boolean NOT NULL DEFAULT false,
    saved_by text NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON state.saved_searches (item);
