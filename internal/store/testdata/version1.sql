-- A store as the first release made it. Never edit this.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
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
    announced   INTEGER NOT NULL DEFAULT 0,
    cleaned     INTEGER NOT NULL DEFAULT 0,
    work        TEXT NOT NULL,
    progress    TEXT NOT NULL,
    CHECK ((finished_at = 0) = (state IN ('queued', 'running')))
);
CREATE INDEX jobs_by_project ON jobs (project);
CREATE INDEX jobs_by_state ON jobs (project, state);
CREATE INDEX jobs_by_ending ON jobs (substr(id, -4));
CREATE INDEX jobs_active ON jobs (project, ticket) WHERE finished_at = 0;
CREATE INDEX jobs_open ON jobs (project) WHERE harvested = 0;
CREATE INDEX jobs_unannounced ON jobs (session, dir) WHERE harvested = 0 AND announced < round;
CREATE INDEX jobs_uncleaned ON jobs (project) WHERE cleaned = 0 AND mode = 'worktree';
CREATE TABLE specs (
    job  INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    spec TEXT NOT NULL
);
CREATE TABLE rounds (
    job    INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    round  TEXT NOT NULL,
    PRIMARY KEY (job, number)
);
CREATE TABLE base_checks (
    key    TEXT PRIMARY KEY,
    passed INTEGER NOT NULL,
    fault  TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE gates (
    project  TEXT PRIMARY KEY,
    strict   INTEGER NOT NULL,
    reviewed TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;
INSERT INTO jobs (seq, id, kind, mode, title, agent, state, round, project, root, dir, session, owner, quota, created_at, finished_at, work, progress)
VALUES (1, 'j-20270101-120000-abcd', 'run', 'worktree', 'Say hello', 'agy', 'done', 1, '/p/.git', '/p', '/p', '', '00000000001', 'agy/gemini', 1, 2,
    '{"branch":"agy/j-20270101-120000-abcd","base":"cafe","head":"beef"}', '{"verdict":"pass"}');
INSERT INTO specs VALUES (1, '{"plan":{"title":"Say hello","body":"Say hello."},"timeout":0,"max_repairs":2}');
INSERT INTO rounds VALUES (1, 1, '{"number":1,"cause":"plan","state":"done","attempts":1,"base":"cafe","head":"beef"}');
