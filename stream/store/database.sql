-- name: configure
-- JIT compiling takes longer than these queries run. A plan made while tables were small must not be kept.
SET timezone = 'UTC';
SET datestyle = ISO;
SET extra_float_digits = 1;
SET jit = off;
SET plan_cache_mode = force_custom_plan;
-- Whatever an outside server's defaults: whoever waited for a lock sees what its holder did, and a commit is on disk.
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
-- A machine that vanishes loses its locks within a minute, and not after the kernel's two hours.
SET tcp_keepalives_idle = 30;
SET tcp_keepalives_interval = 10;
SET tcp_keepalives_count = 3;
SELECT set_config('role', role, false) FROM record.logins WHERE purpose = 'agent';

-- name: limit_idling
-- The first is as long as a send to Kafka may take. The second, from Postgres 17 on, ends a freeze inside a statement.
-- The third ends one that leaves a long answer unread. A limit that the database's operator has set stands.
SELECT set_config(name, longest, false)
FROM (
    VALUES ('idle_in_transaction_session_timeout', '30s'), ('transaction_timeout', '5min'), ('tcp_user_timeout', '1min')
) AS limits (name, longest)
WHERE current_setting(name, true) = '0';

-- name: lift_limits
-- The first two of limit_idling, until the transaction ends.
SELECT set_config(name, '0', true) FROM pg_settings
WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout') AND source = 'session';

-- name: become_owner
SET LOCAL ROLE NONE;

-- name: is_owner
SELECT pg_has_role(nspowner, 'USAGE') FROM pg_namespace WHERE nspname = 'record';

-- name: login
SELECT role, password FROM record.logins WHERE purpose = %s;

-- name: one_snapshot
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;

-- name: name_snapshot
SELECT pg_export_snapshot();
