-- name: take_turn
SELECT pg_advisory_xact_lock(hashtextextended('login attempts', 0));

-- name: count_tries
SELECT count(*) FILTER (WHERE name = %(name)s AND address = %(address)s),
    count(*) FILTER (WHERE address = %(address)s),
    count(*) FILTER (WHERE name = %(name)s)
FROM state.login_attempts
WHERE tried_at > now() - %(window)s;

-- name: note_try
WITH old AS (DELETE FROM state.login_attempts WHERE tried_at <= now() - %(window)s)
INSERT INTO state.login_attempts (name, address) VALUES (%(name)s, %(address)s);

-- name: forgive
DELETE FROM state.login_attempts WHERE name = %(name)s AND address = %(address)s;

-- name: password
SELECT name, password_hash FROM state.accounts WHERE lower(name) = lower(%s);

-- name: begin
WITH old AS (DELETE FROM state.logins WHERE expires_at <= now())
INSERT INTO state.logins (digest, account, expires_at) VALUES (%s, %s, now() + %s);

-- name: end
DELETE FROM state.logins WHERE digest = %s;

-- name: holder
SELECT name, role FROM state.logins JOIN state.accounts ON name = account
WHERE digest = %s AND expires_at > now() AND closed_at IS NULL;
