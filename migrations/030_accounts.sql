-- An account is closed and never deleted, so that a name in the record always means one person.
CREATE TABLE state.accounts (
    name text PRIMARY KEY,
    role text NOT NULL CHECK (role IN ('admin', 'reviewer', 'auditor')),
    password_hash text,
    created_at timestamptz NOT NULL DEFAULT now(),
    closed_at timestamptz
);
CREATE UNIQUE INDEX ON state.accounts (lower(name));

-- Logins, links and tokens are random secrets, of which only the SHA-256 is kept.
CREATE TABLE state.logins (
    digest bytea PRIMARY KEY,
    account text NOT NULL REFERENCES state.accounts,
    expires_at timestamptz NOT NULL
);

-- A link sets its account's password, once. One with no account makes the first admin.
CREATE TABLE state.links (
    digest bytea PRIMARY KEY,
    account text REFERENCES state.accounts,
    expires_at timestamptz NOT NULL
);

CREATE TABLE state.tokens (
    digest bytea PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL CHECK (role IN ('admin', 'reviewer', 'auditor', 'sender')),
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX ON state.tokens (name) WHERE revoked_at IS NULL;

-- The name is a digest too: people type their password there by mistake.
CREATE TABLE state.login_attempts (
    name bytea NOT NULL,
    address text NOT NULL,
    tried_at timestamptz NOT NULL DEFAULT now()
);
