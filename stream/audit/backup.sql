-- name: pause_sweeping
SELECT pg_advisory_xact_lock(hashtextextended('mediawatch sweeping', 0));

-- name: clear
DROP DATABASE mediawatch;

-- name: add_roles
CREATE ROLE mediawatch_agent LOGIN ROLE CURRENT_USER;
CREATE ROLE mediawatch_auditor LOGIN ROLE CURRENT_USER;

-- name: settle
DO $$
DECLARE
    login record;
BEGIN
    FOR login IN TABLE record.logins LOOP
        EXECUTE format('ALTER ROLE %I PASSWORD %L', login.role, login.password);
    END LOOP;
END
$$;
ANALYZE;
