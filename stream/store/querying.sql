-- name: configure
SET timezone = 'UTC';
SET datestyle = ISO;
SET jit = off;
SET search_path = audit, public;
