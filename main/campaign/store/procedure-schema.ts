export const PROCEDURE_SCHEMA = `
  CREATE TABLE scans (
    id          INTEGER PRIMARY KEY,
    status      TEXT NOT NULL,    -- queued, running, paused, halted, interrupted, complete, aborted
    header_json TEXT NOT NULL     -- the request, its axes, and the setup version to restore
  ) STRICT;

  -- A point's latest state. The runs of earlier tries stay in the table of runs.
  CREATE TABLE scan_points (
    scan       INTEGER NOT NULL REFERENCES scans (id),
    position   INTEGER NOT NULL,
    status     TEXT NOT NULL,     -- pending, done, skipped
    run        INTEGER,
    point_json TEXT NOT NULL,
    PRIMARY KEY (scan, position)
  ) STRICT;

  CREATE TABLE tunings (
    id          INTEGER PRIMARY KEY,
    status      TEXT NOT NULL,    -- running, complete, failed, aborted, interrupted
    header_json TEXT NOT NULL     -- the request, its runs, and who accepted it
  ) STRICT;

  -- Apart, because a value for each pixel makes a result large.
  CREATE TABLE tuning_results (
    tuning      INTEGER PRIMARY KEY REFERENCES tunings (id),
    result_json TEXT NOT NULL,
    responses   BLOB              -- of S-curves: hits by pixel, then by step, as u16le-zlib
  ) STRICT;`;
