-- A file is stored before its item is accepted. Meanwhile this row keeps it from going with another item that has the same bytes.
CREATE TABLE state.reservations (
    reservation bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sha256 text NOT NULL,
    -- Null until the file has been read.
    item uuid,
    made_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON state.reservations (sha256);

-- One ends when its item is on record, or after a day if its sender has died.
CREATE FUNCTION state.stands(reserved state.reservations) RETURNS boolean LANGUAGE sql STABLE
RETURN reserved.made_at > now() - interval '1 day' AND NOT EXISTS (SELECT FROM record.items WHERE item = reserved.item);
