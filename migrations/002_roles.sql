-- Roles belong to the whole server, so each database gets a pair of its own, named after it.
CREATE TABLE record.logins (
    purpose text PRIMARY KEY CHECK (purpose IN ('agent', 'auditor')),
    role text NOT NULL,
    password text
);

DO $$
DECLARE
    agent text := left(current_database(), 55) || '_agent';
    auditor text := left(current_database(), 55) || '_auditor';
    login record;
BEGIN
    INSERT INTO record.logins (purpose, role) VALUES ('agent', agent), ('auditor', auditor);
    FOR login IN SELECT *, replace(gen_random_uuid()::text, '-', '') AS secret FROM record.logins LOOP
        BEGIN
            IF to_regrole(quote_ident(login.role)) IS NULL THEN
                EXECUTE format('CREATE ROLE %I', login.role);
            END IF;
            EXECUTE format('ALTER ROLE %I LOGIN PASSWORD %L', login.role, login.secret);
            EXECUTE format('GRANT %I TO CURRENT_USER', login.role);
            UPDATE record.logins SET password = login.secret WHERE purpose = login.purpose;
        EXCEPTION WHEN insufficient_privilege THEN
            IF NOT coalesce(pg_has_role(to_regrole(quote_ident(login.role)), 'MEMBER'), false) THEN
                RAISE insufficient_privilege USING MESSAGE = format(
                    '%1$I may not create roles. Give it CREATEROLE, or have an administrator run: '
                    'CREATE ROLE %2$I ROLE %1$I; CREATE ROLE %3$I LOGIN PASSWORD ''...'' ROLE %1$I',
                    current_user, agent, auditor
                );
            END IF;
        END;
    END LOOP;

    EXECUTE format($grants$
        REVOKE TEMPORARY ON DATABASE %3$I FROM PUBLIC;
        GRANT CONNECT, TEMPORARY ON DATABASE %3$I TO %1$I;
        GRANT CONNECT ON DATABASE %3$I TO %2$I;
        GRANT USAGE ON SCHEMA record, state TO %1$I;
        GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA record TO %1$I;
        REVOKE INSERT ON record.migrations, record.logins FROM %1$I;
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA state TO %1$I;
        ALTER DEFAULT PRIVILEGES IN SCHEMA record GRANT SELECT, INSERT ON TABLES TO %1$I;
        ALTER DEFAULT PRIVILEGES IN SCHEMA state GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO %1$I;
        ALTER DEFAULT PRIVILEGES IN SCHEMA record, state GRANT USAGE ON SEQUENCES TO %1$I;
    $grants$, agent, auditor, current_database());
END
$$;
