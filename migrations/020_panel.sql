-- The advert panel. All of it is state, because a viewer who withdraws takes it away. No table can hold a frame.

CREATE TABLE state.adverts (
    advert text PRIMARY KEY,
    duration_s double precision NOT NULL,
    media_type text NOT NULL,
    video bytea NOT NULL,
    retired boolean NOT NULL DEFAULT false,
    added_at timestamptz NOT NULL DEFAULT now()
);
-- Uncompressed, so that a part can be read without the whole.
ALTER TABLE state.adverts ALTER video SET STORAGE EXTERNAL;

CREATE TABLE state.viewers (
    viewer text PRIMARY KEY,
    link_digest bytea NOT NULL UNIQUE,
    feed text NOT NULL,
    invited_at timestamptz NOT NULL DEFAULT now(),
    consent text,
    consented_at timestamptz,
    withdrawn_at timestamptz,
    CHECK ((consent IS NULL) = (consented_at IS NULL))
);

-- A viewing is made only under consent and goes with it, so its row is the proof that a frame may be read.
CREATE TABLE state.viewings (
    viewing uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    viewer text NOT NULL REFERENCES state.viewers,
    advert text NOT NULL REFERENCES state.adverts,
    status text NOT NULL DEFAULT 'watching' CHECK (status IN ('watching', 'finished', 'abandoned')),
    rating smallint CHECK (rating BETWEEN 1 AND 5),
    expected double precision NOT NULL,
    rated integer NOT NULL DEFAULT 0,
    rating_sum double precision NOT NULL DEFAULT 0,
    expression_sum double precision NOT NULL DEFAULT 0,
    compared integer NOT NULL DEFAULT 0,
    change_sum bytea NOT NULL DEFAULT '',
    encoder text,
    series bytea NOT NULL DEFAULT '',
    started_at timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (viewer, advert)
);
CREATE INDEX ON state.viewings (advert) INCLUDE (rating);
CREATE INDEX ON state.viewings (changed_at) WHERE status <> 'watching';
CREATE INDEX ON state.viewings (viewing) WHERE status = 'watching';

-- Whose each webcam item is. A recording has no viewing.
CREATE TABLE state.samples (
    item uuid PRIMARY KEY REFERENCES record.contents ON DELETE CASCADE,
    viewer text NOT NULL REFERENCES state.viewers,
    viewing uuid,
    -- A rating or an end, kept in case its message expires unread.
    message jsonb CHECK (NOT message ?| ARRAY['frame', 'previous_frame'])
);
CREATE INDEX ON state.samples (viewer);
CREATE INDEX ON state.samples (viewing);

CREATE TABLE state.recommendations (
    viewing uuid PRIMARY KEY REFERENCES state.viewings ON DELETE CASCADE,
    recommendation jsonb NOT NULL,
    recommended_at timestamptz NOT NULL DEFAULT now()
);

-- A viewing is derived from its items, so erasing any of them erases it.
CREATE FUNCTION state.erase_viewings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM state.viewings WHERE viewing IN (SELECT viewing FROM erased);
    RETURN NULL;
END
$$;

CREATE TRIGGER erase AFTER DELETE ON state.samples REFERENCING OLD TABLE AS erased
FOR EACH STATEMENT EXECUTE FUNCTION state.erase_viewings();

-- An agent keeps past viewings in memory. When this count moves, it reads them all again.
CREATE TABLE state.erased_viewings (total bigint NOT NULL);
INSERT INTO state.erased_viewings VALUES (0);

CREATE FUNCTION state.count_erased_viewings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE state.erased_viewings SET total = total + (SELECT count(*) FROM erased)
    WHERE EXISTS (SELECT FROM erased WHERE status <> 'watching');
    RETURN NULL;
END
$$;

CREATE TRIGGER count AFTER DELETE ON state.viewings REFERENCING OLD TABLE AS erased
FOR EACH STATEMENT EXECUTE FUNCTION state.count_erased_viewings();

CREATE VIEW audit.viewers AS
SELECT viewer, feed, invited_at, consent, consented_at, withdrawn_at FROM state.viewers;

COMMENT ON VIEW audit.viewers IS 'The members of the advert panel, and their consent.';
COMMENT ON COLUMN audit.viewers.viewer IS 'A random pseudonym.';
COMMENT ON COLUMN audit.viewers.feed IS 'The feed that their samples count under.';
COMMENT ON COLUMN audit.viewers.invited_at IS 'When their link was made.';
COMMENT ON COLUMN audit.viewers.consent IS 'The words that they agreed to, or the operator''s note of a consent given elsewhere.';
COMMENT ON COLUMN audit.viewers.consented_at IS 'When that was recorded.';
COMMENT ON COLUMN audit.viewers.withdrawn_at IS 'When they withdrew it.';

CREATE VIEW audit.viewings AS
SELECT viewing, viewer, advert, status, rating, rating_sum / nullif(rated, 0) AS predicted, rated * 0.5::float8 AS face_s,
    started_at, ARRAY(SELECT item FROM state.samples WHERE samples.viewing = viewings.viewing) AS items
FROM state.viewings;

COMMENT ON VIEW audit.viewings IS 'One row for each advert that a viewer has been shown.';
COMMENT ON COLUMN audit.viewings.viewing IS 'Its id.';
COMMENT ON COLUMN audit.viewings.viewer IS 'The viewer''s pseudonym.';
COMMENT ON COLUMN audit.viewings.advert IS 'The advert''s name in the catalogue.';
COMMENT ON COLUMN audit.viewings.status IS 'watching, finished or abandoned.';
COMMENT ON COLUMN audit.viewings.rating IS 'The viewer''s own, from 1 to 5. Null when they gave none.';
COMMENT ON COLUMN audit.viewings.predicted IS 'The running mean of the predicted rating. Null when no face was seen.';
COMMENT ON COLUMN audit.viewings.face_s IS 'For how many seconds a face was rated.';
COMMENT ON COLUMN audit.viewings.started_at IS 'When it began.';
COMMENT ON COLUMN audit.viewings.items IS 'Its frames, rating and end in audit.items.';

CREATE VIEW audit.recommendations AS
SELECT viewing, viewer, viewings.advert AS switched_from, (recommendation ->> 'offset_s')::float8 AS offset_s,
    rank::integer, suggestion ->> 'advert' AS advert, (suggestion ->> 'expected')::float8 AS expected,
    suggestion ->> 'reason' AS reason, recommendation ->> 'method' AS method, recommendation ->> 'model' AS model,
    recommended_at
FROM state.recommendations
JOIN state.viewings USING (viewing)
LEFT JOIN jsonb_array_elements(recommendation -> 'suggestions') WITH ORDINALITY AS each (suggestion, rank) ON true;

COMMENT ON VIEW audit.recommendations IS 'One row for each advert that a switch recommended, or one row with no advert when none was left.';
COMMENT ON COLUMN audit.recommendations.viewing IS 'The viewing that was switched.';
COMMENT ON COLUMN audit.recommendations.viewer IS 'Its viewer.';
COMMENT ON COLUMN audit.recommendations.switched_from IS 'The advert that was playing.';
COMMENT ON COLUMN audit.recommendations.offset_s IS 'How far into it the deciding frame was taken.';
COMMENT ON COLUMN audit.recommendations.rank IS 'From 1, the best.';
COMMENT ON COLUMN audit.recommendations.advert IS 'The advert that was recommended.';
COMMENT ON COLUMN audit.recommendations.expected IS 'The rating that the viewer was expected to give it.';
COMMENT ON COLUMN audit.recommendations.reason IS 'The source with the most evidence: neighbours, collaborative or popularity. new for an advert that nobody had rated.';
COMMENT ON COLUMN audit.recommendations.method IS 'default or published.';
COMMENT ON COLUMN audit.recommendations.model IS 'The model that predicted the rating; see audit.models.';
COMMENT ON COLUMN audit.recommendations.recommended_at IS 'When it was made.';
