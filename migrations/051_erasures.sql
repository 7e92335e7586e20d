-- A tombstone. Only the owner may add one, since it excuses missing content.
CREATE TABLE record.erasures (
    erasure bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item uuid NOT NULL REFERENCES record.items,
    scope text NOT NULL CHECK (scope IN ('all', 'media')),
    cause text NOT NULL CHECK (cause IN ('request', 'withdrawal', 'retention')),
    reason text,
    erased_by text NOT NULL,
    erased_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (item, scope)
);
DO $$ BEGIN
    EXECUTE format('REVOKE INSERT ON record.erasures FROM %I', (SELECT role FROM record.logins WHERE purpose = 'agent'));
END $$;

-- Under retention an item keeps the digests of its files, and no longer has them.
CREATE FUNCTION record.has_files(asked uuid) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
RETURN EXISTS (SELECT FROM record.contents WHERE item = asked AND media <> '{}')
    AND NOT EXISTS (SELECT FROM record.erasures WHERE item = asked);

-- A hold on an item or on a whole feed, or the release of one.
CREATE TABLE record.holds (
    hold bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item uuid REFERENCES record.items,
    feed text,
    releases bigint UNIQUE REFERENCES record.holds,
    reason text,
    made_by text NOT NULL,
    made_at timestamptz NOT NULL DEFAULT now(),
    CHECK (num_nonnulls(item, feed) = 1)
);
CREATE INDEX ON record.holds (item);

CREATE VIEW record.standing_holds AS
SELECT * FROM record.holds AS this
WHERE releases IS NULL AND NOT EXISTS (SELECT FROM record.holds AS later WHERE later.releases = this.hold);

CREATE VIEW record.held_items AS
SELECT item FROM record.standing_holds WHERE item IS NOT NULL
UNION ALL
SELECT items.item FROM record.standing_holds JOIN record.items ON items.post = standing_holds.item
UNION ALL
SELECT items.item FROM record.standing_holds JOIN record.items USING (feed);

CREATE INDEX ON record.items (post) WHERE post IS NOT NULL;
CREATE INDEX ON record.contents USING gin (media) WITH (fastupdate = off) WHERE media <> '{}';

-- Files to delete unless another item needs them. They are committed with the tombstone, so a kill leaves none behind.
CREATE TABLE state.doomed_media (sha256 text PRIMARY KEY);

-- The lock is the one that a foreign key takes anyway. It makes an erasure under way finish before the answer.
CREATE FUNCTION record.is_erased(asked uuid) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    PERFORM FROM record.items WHERE item = asked FOR KEY SHARE;
    RETURN EXISTS (SELECT FROM record.erasures WHERE item = asked AND scope = 'all');
END
$$;

CREATE FUNCTION record.skip_erased() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN NOT record.is_erased(NEW.item) THEN NEW END;
END
$$;
CREATE TRIGGER skip_erased BEFORE INSERT ON record.analyses FOR EACH ROW EXECUTE FUNCTION record.skip_erased();

CREATE FUNCTION record.drop_note_on_erased() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF record.is_erased(NEW.item) THEN
        NEW.note := NULL;
    END IF;
    RETURN NEW;
END
$$;
CREATE TRIGGER drop_note BEFORE INSERT ON record.reviews FOR EACH ROW WHEN (NEW.note IS NOT NULL)
EXECUTE FUNCTION record.drop_note_on_erased();

CREATE TABLE state.disk_samples (
    disk text,
    sampled_at timestamptz DEFAULT now(),
    free_bytes bigint NOT NULL,
    PRIMARY KEY (disk, sampled_at)
);

CREATE VIEW audit.erasures AS
SELECT erasure, item, feed, scope, cause, reason, erased_by, erased_at FROM record.erasures JOIN record.items USING (item);

COMMENT ON VIEW audit.erasures IS 'The tombstone of each item whose content or files were removed.';
COMMENT ON COLUMN audit.erasures.erasure IS 'Its id.';
COMMENT ON COLUMN audit.erasures.item IS 'The item.';
COMMENT ON COLUMN audit.erasures.feed IS 'Its feed.';
COMMENT ON COLUMN audit.erasures.scope IS 'all, or media where only its files went.';
COMMENT ON COLUMN audit.erasures.cause IS 'request, withdrawal of a viewer''s consent, or retention.';
COMMENT ON COLUMN audit.erasures.reason IS 'What was given with --reason.';
COMMENT ON COLUMN audit.erasures.erased_by IS 'Who asked for it.';
COMMENT ON COLUMN audit.erasures.erased_at IS 'When it was done.';

CREATE VIEW audit.holds AS
SELECT this.hold, this.item, coalesce(this.feed, items.feed) AS feed, this.reason, this.made_by AS held_by,
    this.made_at AS held_at, later.made_by AS released_by, later.made_at AS released_at
FROM record.holds AS this
LEFT JOIN record.items USING (item)
LEFT JOIN record.holds AS later ON later.releases = this.hold
WHERE this.releases IS NULL;

COMMENT ON VIEW audit.holds IS 'Every hold. Until it is released, neither erasure nor retention touches what it covers.';
COMMENT ON COLUMN audit.holds.hold IS 'Its id.';
COMMENT ON COLUMN audit.holds.item IS 'The item that it covers, with any attached videos. Null when it covers a whole feed.';
COMMENT ON COLUMN audit.holds.feed IS 'That feed, or the item''s.';
COMMENT ON COLUMN audit.holds.reason IS 'What was given with --reason.';
COMMENT ON COLUMN audit.holds.held_by IS 'Who placed it.';
COMMENT ON COLUMN audit.holds.held_at IS 'When it was placed.';
COMMENT ON COLUMN audit.holds.released_by IS 'Who released it.';
COMMENT ON COLUMN audit.holds.released_at IS 'When it was released. Null while it stands.';
