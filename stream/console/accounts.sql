-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('accounts', 0));

-- name: accounts
SELECT name, role, password_hash IS NOT NULL AS has_password, created_at, closed_at
FROM state.accounts
ORDER BY closed_at IS NOT NULL, lower(name);

-- name: working_admins
SELECT name FROM state.accounts WHERE role = 'admin' AND password_hash IS NOT NULL;

-- name: add
INSERT INTO state.accounts (name, role) VALUES (%s, %s) ON CONFLICT DO NOTHING;

-- name: change_role
UPDATE state.accounts SET role = %(role)s WHERE lower(name) = lower(%(name)s) RETURNING name;

-- name: close
UPDATE state.accounts SET closed_at = now(), password_hash = NULL WHERE lower(name) = lower(%(name)s) RETURNING name;

-- name: reset
UPDATE state.accounts SET closed_at = NULL, password_hash = NULL WHERE lower(name) = lower(%(name)s) RETURNING name;

-- name: set_password
UPDATE state.accounts SET password_hash = %s WHERE name = %s;

-- name: end_access
WITH links AS (DELETE FROM state.links WHERE account = %(account)s)
DELETE FROM state.logins WHERE account = %(account)s;

-- name: add_link
INSERT INTO state.links (digest, account, expires_at) VALUES (%s, %s, now() + %s);

-- name: find_link
SELECT account FROM state.links WHERE digest = %s AND expires_at > now();

-- name: end_first_links
DELETE FROM state.links
WHERE account IS NULL AND EXISTS (SELECT FROM state.accounts WHERE role = 'admin' AND password_hash IS NOT NULL);
