CREATE INDEX ON record.items (received_at);
CREATE INDEX ON record.items (received_at) WHERE kind IN ('scan', 'post');
CREATE INDEX ON record.items (feed, received_at);
CREATE INDEX ON record.items (kind, received_at);
CREATE INDEX ON record.items (aired_at);
CREATE INDEX ON record.items (kind, aired_at);
CREATE INDEX ON record.outcomes (finished_at) WHERE reason IS NOT NULL;
CREATE INDEX ON record.embeddings (analysis) WHERE encoder LIKE 'clip-%';
-- Without these, Postgres expects pages or adverts in a channel, and reads all of the channel to find them.
CREATE STATISTICS record.kinds_of_feeds (mcv) ON feed, kind FROM record.items;
CREATE STATISTICS state.kinds_of_flags (mcv) ON task, feed, kind FROM state.flags;

-- The filters of a search; a null one lets all pass. Postgres plans this as part of the query that calls it.
-- Items are listed by the time that the filters' own index holds, so a list of old days does not pass all later ones.
CREATE FUNCTION state.matching_items(
    of_feed text, of_kind text, flagged_as text, since timestamptz, before timestamptz
) RETURNS TABLE (item uuid, kind text, part integer, listed_at timestamptz) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT items.item, items.kind, part, CASE
        WHEN coalesce(since, before) IS NOT NULL THEN aired_at
        WHEN flagged_as IS NOT NULL THEN flags.received_at
        ELSE items.received_at
    END
    FROM record.items
    LEFT JOIN state.flags ON flags.item = items.item AND task = flagged_as AND stands
        AND (of_feed IS NULL OR flags.feed = of_feed) AND (of_kind IS NULL OR flags.kind = of_kind)
    WHERE (of_feed IS NULL OR items.feed = of_feed)
        AND (items.kind = of_kind OR of_kind IS NULL AND items.kind <> 'webcam')
        AND (flagged_as IS NULL OR task IS NOT NULL)
        AND (since IS NULL OR aired_at >= since)
        AND (before IS NULL OR aired_at < before);
END;

-- What trigrams cannot find: words of one or two letters, and each character that has no case, such as 烟, & or 🚬.
CREATE FUNCTION record.short_words(words text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_remove(regexp_split_to_array(lower(normalize(words)), '(?:[[:lower:][:digit:]]{3,}|[^[:lower:][:digit:]])+'), '')
    || string_to_array(regexp_replace(normalize(words), '[[:lower:][:upper:][:digit:][:space:]]+', '', 'g'), NULL);
CREATE INDEX ON record.texts USING gin (record.short_words(text), in_feed);

-- The texts that hold all of these. Trigrams cannot serve ALL, so a word and three patterns are asked for singly.
-- The word comes in two spellings: with its accents composed, and apart.
CREATE FUNCTION record.texts_holding(of_feed text, word text[], patterns text[], more_patterns text[], short text[])
RETURNS TABLE (analysis bigint) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT analysis FROM record.texts
    WHERE (of_feed IS NULL OR in_feed = of_feed)
        AND (word IS NULL OR text ILIKE word[1] OR text ILIKE word[2])
        AND (patterns[1] IS NULL OR text ~* patterns[1])
        AND (patterns[2] IS NULL OR text ~* patterns[2])
        AND (patterns[3] IS NULL OR text ~* patterns[3])
        AND (text ~* ALL (more_patterns)) IS TRUE
        AND (short = '{}' OR record.short_words(text) @> short);
END;

-- The kind of item that an embedding came from.
CREATE FUNCTION record.kind_of(start_s float8, picture smallint) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN start_s IS NOT NULL THEN 'segment' WHEN picture IS NOT NULL THEN 'post' ELSE 'scan' END;

-- Names the minute that a second of video falls in: of its feed's air time where known, and otherwise of its own video.
-- Searches and their alerts give one match a minute, however short a channel's segments are.
CREATE FUNCTION record.minute_of(video uuid, start_s float8) RETURNS text LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN (
    SELECT CASE
        WHEN aired_at IS NULL OR post IS NOT NULL THEN 'item ' || item || ' ' || floor(start_s / 60)
        ELSE 'feed ' || feed || ' ' || floor((extract(epoch FROM aired_at) + start_s::numeric) / 60)
    END
    FROM record.items WHERE item = video
);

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
