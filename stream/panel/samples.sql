-- name: attribute
INSERT INTO state.samples (item, viewer, viewing, message)
SELECT item, viewer, viewing, offered.message
FROM jsonb_to_recordset(%(rows)s) AS offered (item uuid, viewer text, viewing uuid, message jsonb)
JOIN record.contents USING (item)
ORDER BY item
ON CONFLICT DO NOTHING;

-- name: of_viewer
SELECT item FROM state.samples WHERE viewer = %s;
