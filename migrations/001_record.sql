-- `record` holds facts, which are appended and never changed. `state` holds what the system may rewrite.
-- `audit` holds the views that SQL users read.
CREATE SCHEMA state;
CREATE SCHEMA audit;
CREATE EXTENSION IF NOT EXISTS vector;
CREATE EXTENSION IF NOT EXISTS pg_trgm;
CREATE EXTENSION IF NOT EXISTS btree_gin;

-- What every process that shares this database must agree on.
CREATE TABLE record.installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id_key bytea NOT NULL,
    media_store uuid NOT NULL
);

-- An accepted item. It holds no content, so it outlives an erasure.
CREATE TABLE record.items (
    item uuid PRIMARY KEY,
    feed text NOT NULL,
    kind text NOT NULL CHECK (kind IN ('scan', 'post', 'segment', 'webcam')),
    part integer NOT NULL,
    title text,
    aired_at timestamptz,
    duration_s double precision,
    post uuid,
    received_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON record.items (feed, aired_at);

-- What an item says, and the message that would run it again.
CREATE TABLE record.contents (
    item uuid PRIMARY KEY REFERENCES record.items,
    source text,
    source_id text,
    author text,
    meta jsonb NOT NULL,
    media text[] NOT NULL,
    message jsonb
);

CREATE TABLE record.models (
    model text PRIMARY KEY,
    task text NOT NULL,
    method text NOT NULL,
    threshold double precision NOT NULL,
    recipe jsonb NOT NULL,
    first_used_at timestamptz NOT NULL DEFAULT now()
);

-- One message, analysed or rejected. Its unique key is why nothing is counted twice.
CREATE TABLE record.analyses (
    analysis bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item uuid NOT NULL REFERENCES record.items,
    attempt smallint NOT NULL,
    piece integer NOT NULL,
    pieces integer NOT NULL,
    models text[] NOT NULL,
    reason text,
    analysed_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (item, attempt, piece)
);

CREATE TABLE record.detections (
    detection bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    analysis bigint NOT NULL REFERENCES record.analyses,
    score double precision NOT NULL,
    start_s double precision,
    end_s double precision,
    flagged boolean NOT NULL,
    task text NOT NULL,
    model text NOT NULL,
    detail jsonb NOT NULL
);
CREATE INDEX ON record.detections (analysis);
CREATE INDEX ON record.detections (analysis) WHERE flagged;

CREATE TABLE record.gaps (
    analysis bigint REFERENCES record.analyses,
    start_s double precision,
    end_s double precision NOT NULL,
    reason text NOT NULL,
    PRIMARY KEY (analysis, start_s)
);

CREATE TABLE record.texts (
    analysis bigint PRIMARY KEY REFERENCES record.analyses,
    text text NOT NULL,
    -- Its item's, only so that a search in one feed reads no other feed's texts.
    in_feed text NOT NULL
);
CREATE INDEX ON record.texts USING gin (text gin_trgm_ops, in_feed);

CREATE TABLE record.embeddings (
    analysis bigint NOT NULL REFERENCES record.analyses,
    start_s double precision,
    encoder text NOT NULL,
    vector halfvec NOT NULL,
    -- Which of a post's pictures, from 0.
    picture smallint
);
CREATE INDEX ON record.embeddings (analysis);

-- How an attempt ended. The transaction that records its last piece adds the row.
CREATE TABLE record.outcomes (
    item uuid REFERENCES record.items,
    attempt smallint,
    reason text,
    finished_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (item, attempt)
);

-- Messages that were committed with their cause and are not yet on Kafka.
CREATE TABLE state.outbox (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);

CREATE VIEW record.latest_outcomes AS
SELECT * FROM record.outcomes AS this
WHERE NOT EXISTS (SELECT FROM record.outcomes AS later WHERE later.item = this.item AND later.attempt > this.attempt);

-- The analyses that count: those of the latest finished attempt, or of a first attempt still under way.
CREATE VIEW record.current_analyses AS
SELECT * FROM record.analyses AS this
WHERE NOT EXISTS (SELECT FROM record.outcomes AS later WHERE later.item = this.item AND later.attempt > this.attempt)
    AND (attempt = 1 OR EXISTS (SELECT FROM record.outcomes AS own WHERE (own.item, own.attempt) = (this.item, this.attempt)));
