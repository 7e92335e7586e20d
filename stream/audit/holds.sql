-- name: held_among
SELECT item FROM record.held_items WHERE item = ANY (%s);

-- name: hold
INSERT INTO record.holds (item, feed, reason, made_by)
SELECT item, feed, %(reason)s, %(by)s
FROM (SELECT unnest(%(items)s::uuid[]), NULL UNION SELECT NULL, unnest(%(feeds)s::text[])) AS asked (item, feed);

-- name: release
INSERT INTO record.holds (item, feed, releases, reason, made_by)
SELECT item, feed, hold, %(reason)s, %(by)s FROM record.standing_holds
WHERE item = ANY (%(items)s) OR feed = ANY (%(feeds)s);

-- name: unknown_items
SELECT item FROM unnest(%s::uuid[]) AS asked (item) WHERE NOT EXISTS (SELECT FROM record.items WHERE item = asked.item);
