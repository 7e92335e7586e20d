-- name: configure
-- JIT compiling takes longer than these queries run. A plan made while tables were small must not be kept.
SET timezone = 'UTC';
SET datestyle = ISO;
SET extra_float_digits = 1;
SET jit = off;
SET plan_cache_mode = force_custom_plan;
SELECT set_config('role', role, false) FROM record.logins WHERE purpose = 'agent';

-- name: limit_idling
-- As long as a send to Kafka may take. A limit that the database's operator has set stands.
SELECT set_config('idle_in_transaction_session_timeout', '30s', false)
WHERE current_setting('idle_in_transaction_session_timeout') = '0';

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
