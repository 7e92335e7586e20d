-- A channel has a million segments a quarter. Reports find its feed's pages and posts without reading them.
CREATE INDEX ON record.items (feed, aired_at) WHERE kind IN ('scan', 'post');

-- With no period, it picks what has no known date.
CREATE FUNCTION record.falls_in(aired_at timestamptz, since timestamptz, until timestamptz) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN since IS NULL THEN aired_at IS NULL ELSE aired_at >= since AND aired_at < until END;
