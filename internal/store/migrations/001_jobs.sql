-- Times are Unix microseconds, 0 when unset.
CREATE TABLE jobs (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,
    mode        TEXT NOT NULL,
    title       TEXT NOT NULL,
    agent       TEXT NOT NULL,
    state       TEXT NOT NULL
        CHECK (state IN ('queued', 'running', 'done', 'error', 'cancelled', 'interrupted')),
    round       INTEGER NOT NULL,
    project     TEXT NOT NULL,
    root        TEXT NOT NULL,
    dir         TEXT NOT NULL,
    session     TEXT NOT NULL,
    owner       TEXT NOT NULL,
    place       TEXT NOT NULL DEFAULT '',
    ticket      INTEGER NOT NULL DEFAULT 0,
    quota       TEXT NOT NULL,
    held_until  INTEGER NOT NULL DEFAULT 0,
    cancel      INTEGER NOT NULL DEFAULT 0,
    created_at  INTEGER NOT NULL,
    started_at  INTEGER NOT NULL DEFAULT 0,
    finished_at INTEGER NOT NULL DEFAULT 0,
    harvested   INTEGER NOT NULL DEFAULT 0,
    announced   INTEGER NOT NULL DEFAULT 0, -- the last round that a Stop hook blocked for
    cleaned     INTEGER NOT NULL DEFAULT 0,
    work        TEXT NOT NULL,              -- job.Work
    progress    TEXT NOT NULL,              -- job.Progress
    CHECK ((finished_at = 0) = (state IN ('queued', 'running')))
);

-- The partial indexes keep everyday queries from growing with history.
CREATE INDEX jobs_by_project ON jobs (project);
CREATE INDEX jobs_by_state ON jobs (project, state);
CREATE INDEX jobs_by_ending ON jobs (substr(id, -4));
CREATE INDEX jobs_active ON jobs (project, ticket) WHERE finished_at = 0;
CREATE INDEX jobs_open ON jobs (project) WHERE harvested = 0;
CREATE INDEX jobs_unannounced ON jobs (session, dir) WHERE harvested = 0 AND announced < round;
CREATE INDEX jobs_uncleaned ON jobs (project) WHERE cleaned = 0 AND mode = 'worktree';

CREATE TABLE specs (
    job  INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    spec TEXT NOT NULL -- job.Spec
);

CREATE TABLE rounds (
    job    INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    round  TEXT NOT NULL, -- job.Round
    PRIMARY KEY (job, number)
);

-- How a check fared on a base commit, so that it is run there only once.
CREATE TABLE base_checks (
    key    TEXT PRIMARY KEY,
    passed INTEGER NOT NULL,
    fault  TEXT NOT NULL
) WITHOUT ROWID;

-- Repositories whose review gate is on.
CREATE TABLE gates (
    project  TEXT PRIMARY KEY,
    strict   INTEGER NOT NULL,
    reviewed TEXT NOT NULL DEFAULT '' -- digest of the last diff that was reviewed
) WITHOUT ROWID;
