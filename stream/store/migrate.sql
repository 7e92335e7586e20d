-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('mediawatch migrations', 0));

-- name: is_new
-- Read from the catalogue: to_regclass may answer from a cache older than the lock.
SELECT NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'record' AND tablename = 'migrations');

-- name: prepare
CREATE SCHEMA record;
CREATE TABLE record.migrations (
    number integer PRIMARY KEY,
    name text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: applied
SELECT number FROM record.migrations;

-- name: note_applied
INSERT INTO record.migrations (number, name) VALUES (%s, %s);
