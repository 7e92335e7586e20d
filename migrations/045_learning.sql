-- What `train` made: the files that take the place of a task's shipped ones, as names with their SHA-256.
CREATE TABLE state.versions (
    version text PRIMARY KEY,
    task text NOT NULL,
    files jsonb NOT NULL,
    notes jsonb NOT NULL,
    -- For each review that it learnt from, how it judged that one while it was left out.
    left_out jsonb NOT NULL,
    -- How it and the version that was then live did on its labelled files.
    trial jsonb,
    trained_by text NOT NULL,
    trained_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE state.model_files (
    sha256 text PRIMARY KEY,
    content bytea NOT NULL,
    CHECK (sha256 = encode(sha256(content), 'hex'))
);

-- A re-score that is under way or was stopped. It walks from the newest item to the oldest.
CREATE TABLE state.rescores (
    scope jsonb PRIMARY KEY,
    started_at timestamptz NOT NULL DEFAULT now(),
    reached_at timestamptz NOT NULL DEFAULT now(),
    reached_item uuid NOT NULL DEFAULT 'ffffffff-ffff-ffff-ffff-ffffffffffff'
);

-- Items whose next scoring is to raise alerts, although it is not their first.
CREATE TABLE state.alerts_wanted (item uuid PRIMARY KEY REFERENCES record.contents ON DELETE CASCADE);

CREATE VIEW audit.promotions AS
SELECT promotion, task, version, files, rolls_back, forced, comparison, promoted_by, promoted_at,
    promotion = max(promotion) OVER (PARTITION BY task) AS live
FROM record.promotions;

COMMENT ON VIEW audit.promotions IS 'Every switch of a task to another version of its model. A task with no row uses the shipped one.';
COMMENT ON COLUMN audit.promotions.promotion IS 'Its id, in order of time.';
COMMENT ON COLUMN audit.promotions.task IS 'The task that was switched.';
COMMENT ON COLUMN audit.promotions.version IS 'The version that became live. Number 0 is the shipped model.';
COMMENT ON COLUMN audit.promotions.files IS 'The SHA-256 of each of its files. The recipes in audit.models hold the same digests.';
COMMENT ON COLUMN audit.promotions.rolls_back IS 'Whether it returned to the version before.';
COMMENT ON COLUMN audit.promotions.forced IS 'Whether it was promoted although it did worse than the live version.';
COMMENT ON COLUMN audit.promotions.comparison IS 'The errors of both versions on reviews and files left out, and how many flags would change.';
COMMENT ON COLUMN audit.promotions.promoted_by IS 'The login of whoever ran the command.';
COMMENT ON COLUMN audit.promotions.promoted_at IS 'When. Each agent switches with its next batch.';
COMMENT ON COLUMN audit.promotions.live IS 'Whether it is the latest of its task.';
