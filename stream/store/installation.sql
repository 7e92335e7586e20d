-- name: read
SELECT id_key, media_store FROM record.installation;

-- name: found
INSERT INTO record.installation (id_key, media_store) VALUES (%s, %s) ON CONFLICT DO NOTHING;
