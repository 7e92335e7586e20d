-- name: columns
SELECT relname, obj_description(attrelid, 'pg_class'), attname,
    replace(replace(format_type(atttypid, atttypmod), 'timestamp with time zone', 'timestamptz'), 'double precision', 'float8'),
    col_description(attrelid, attnum)
FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
WHERE relnamespace = 'audit'::regnamespace AND relkind IN ('v', 'm', 'r') AND attnum > 0
ORDER BY relname, attnum;

-- name: functions
SELECT format('audit.%s(%s)', proname, pg_get_function_arguments(oid)), pg_get_function_result(oid), obj_description(oid, 'pg_proc')
FROM pg_proc
WHERE pronamespace = 'audit'::regnamespace
ORDER BY proname, pronargs;
