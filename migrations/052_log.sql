-- Writers only add their keys to this queue, so none waits for another and the order of their commits cannot matter.
CREATE TABLE state.unsealed (
    turn bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    entry text NOT NULL,
    key text NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now()
) WITH (autovacuum_vacuum_scale_factor = 0);

-- The Merkle log. stream/audit/entries.py says what a leaf holds.
CREATE TABLE record.leaves (
    position bigint PRIMARY KEY,
    item uuid,
    entry text NOT NULL,
    key text NOT NULL,
    -- The leaf's hash, then that of each larger subtree that ends with it.
    hashes bytea NOT NULL,
    commitment bytea NOT NULL,
    fact_marks bytea NOT NULL,
    -- Erasure clears these two.
    salt bytea,
    content_marks bytea
);
CREATE INDEX ON record.leaves (item);

CREATE TABLE record.checkpoints (
    size bigint,
    signed_at timestamptz,
    root bytea NOT NULL,
    public_key bytea NOT NULL,
    signature bytea NOT NULL,
    PRIMARY KEY (size, signed_at)
);

-- mediawatch never appends as the owner. Such a row stays out of the log, and so `verify` names it.
CREATE FUNCTION state.await_seal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_user = (SELECT role FROM record.logins WHERE purpose = 'agent') THEN
        EXECUTE format('INSERT INTO state.unsealed (entry, key) SELECT %L, %s FROM added', TG_ARGV[0], TG_ARGV[1]);
    END IF;
    RETURN NULL;
END
$$;

DO $$
DECLARE
    sealed record;
BEGIN
    FOR sealed IN VALUES
        ('items', 'item', 'item'),
        ('analyses', 'analysis', 'analysis'),
        ('outcomes', 'outcome', 'concat(item, ''/'', attempt)'),
        ('models', 'model', 'model'),
        ('reviews', 'review', 'review'),
        ('promotions', 'promotion', 'promotion'),
        ('outages', 'outage', 'outage'),
        ('holds', 'hold', 'hold')
    LOOP
        EXECUTE format(
            'CREATE TRIGGER await_seal AFTER INSERT ON record.%I REFERENCING NEW TABLE AS added '
            'FOR EACH STATEMENT EXECUTE FUNCTION state.await_seal(%L, %L)',
            sealed.column1, sealed.column2, sealed.column3
        );
    END LOOP;
END
$$;

CREATE VIEW audit.log AS
SELECT position, entry, key, item, encode(substr(hashes, 1, 32), 'hex') AS hash,
    (SELECT signed_at FROM record.checkpoints WHERE size > position ORDER BY size, signed_at LIMIT 1) AS sealed_at
FROM record.leaves;

COMMENT ON VIEW audit.log IS 'The leaves of the Merkle log.';
COMMENT ON COLUMN audit.log.position IS 'Its place in the log, from 0.';
COMMENT ON COLUMN audit.log.entry IS 'item, analysis (with its detections, gaps and text), outcome, model, review, promotion, outage, hold or erasure.';
COMMENT ON COLUMN audit.log.key IS 'The id of that row.';
COMMENT ON COLUMN audit.log.item IS 'The item that it is about.';
COMMENT ON COLUMN audit.log.hash IS 'Its RFC 6962 leaf hash.';
COMMENT ON COLUMN audit.log.sealed_at IS 'The time of the first checkpoint that covers it.';

CREATE VIEW audit.checkpoints AS
SELECT size, encode(root, 'hex') AS root, encode(sha256(public_key), 'hex') AS signer, signed_at FROM record.checkpoints;

COMMENT ON VIEW audit.checkpoints IS 'Each signed state of the Merkle log.';
COMMENT ON COLUMN audit.checkpoints.size IS 'How many leaves it covers.';
COMMENT ON COLUMN audit.checkpoints.root IS 'Their RFC 6962 tree hash.';
COMMENT ON COLUMN audit.checkpoints.signer IS 'The fingerprint of the key: the SHA-256 of its 32 public bytes.';
COMMENT ON COLUMN audit.checkpoints.signed_at IS 'When it was signed, by the signer''s clock.';
