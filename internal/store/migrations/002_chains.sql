-- The job that a candidate tries its plan for. Lists of jobs leave candidates out.
ALTER TABLE jobs ADD COLUMN parent TEXT NOT NULL DEFAULT '';

-- Which jobs carry, or wait for, another's work.
CREATE TABLE needs (
    needed TEXT NOT NULL, -- an id, whose job may have been purged
    job    INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (needed, job)
) WITHOUT ROWID;
CREATE INDEX needs_by_job ON needs (job);

INSERT OR IGNORE INTO needs
    SELECT value ->> 'id', seq FROM jobs, json_each(iif(json_valid(work), work, '{}'), '$.after')
