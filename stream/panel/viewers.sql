-- name: invite
INSERT INTO state.viewers (viewer, link_digest, feed) VALUES (%s, %s, %s);

-- name: by_link
SELECT viewer AS name, feed FROM state.viewers WHERE link_digest = %s AND withdrawn_at IS NULL;

-- name: consent
UPDATE state.viewers SET consent = %s, consented_at = now()
WHERE viewer = %s AND consented_at IS NULL AND withdrawn_at IS NULL;

-- name: hold_consent
SELECT FROM state.viewers WHERE viewer = %s AND consented_at IS NOT NULL AND withdrawn_at IS NULL FOR NO KEY UPDATE;
