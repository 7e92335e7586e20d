-- name: connected
SELECT DISTINCT application_name FROM pg_stat_activity WHERE datname = current_database();
