/** A step of `MIGRATIONS`: never edit it. Runs are not foreign keys, so that alarms outlive a rebuilt catalogue. */
export const SUPERVISION_SCHEMA = `
  CREATE TABLE alarms (
    id                 INTEGER PRIMARY KEY,
    code               TEXT NOT NULL,
    subject            TEXT,
    severity           TEXT NOT NULL, -- warning, error
    what               TEXT NOT NULL,
    remedy             TEXT NOT NULL,
    run                INTEGER,
    since_ms           INTEGER NOT NULL,
    cleared_at_ms      INTEGER,
    acknowledged_by    TEXT,
    acknowledged_at_ms INTEGER,
    shelved_until_ms   INTEGER
  ) STRICT;
  CREATE INDEX alarms_by_time ON alarms (since_ms);

  CREATE TABLE trend_series (
    id    INTEGER PRIMARY KEY,
    path  TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    unit  TEXT NOT NULL
  ) STRICT;

  CREATE TABLE trend_samples (
    series_id INTEGER NOT NULL REFERENCES trend_series (id),
    at_ms     INTEGER NOT NULL,
    value     REAL NOT NULL,
    PRIMARY KEY (series_id, at_ms)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE log (
    id     INTEGER PRIMARY KEY,
    at_ms  INTEGER NOT NULL,
    level  TEXT NOT NULL, -- info, warning, error
    source TEXT NOT NULL,
    text   TEXT NOT NULL,
    run    INTEGER
  ) STRICT;
  CREATE INDEX log_by_time ON log (at_ms);
  CREATE INDEX log_by_run ON log (run);`;
