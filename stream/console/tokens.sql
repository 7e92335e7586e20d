-- name: tokens
SELECT name, role, created_at, revoked_at FROM state.tokens ORDER BY revoked_at IS NOT NULL, name;

-- name: create
INSERT INTO state.tokens (digest, name, role) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING;

-- name: revoke
UPDATE state.tokens SET revoked_at = now() WHERE name = %s AND revoked_at IS NULL;

-- name: holder
-- No account's name has a colon, so the record cannot take a token for a person.
SELECT 'token:' || name, role FROM state.tokens WHERE digest = %s AND revoked_at IS NULL;
