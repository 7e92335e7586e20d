-- Both roles read the views in `audit`, present and future. The auditor is given nothing else.
DO $$
BEGIN
    EXECUTE format($grants$
        GRANT USAGE ON SCHEMA audit TO %1$s;
        GRANT SELECT ON ALL TABLES IN SCHEMA audit TO %1$s;
        ALTER DEFAULT PRIVILEGES IN SCHEMA audit GRANT SELECT ON TABLES TO %1$s;
    $grants$, (SELECT string_agg(quote_ident(role), ', ') FROM record.logins));
END
$$;
