/**
 * The database's history; `user_version` counts the steps applied. Campaigns outlive releases:
 * append steps, never edit one. A change to the shape of stored JSON needs a step too.
 */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE analyses (
     id               INTEGER PRIMARY KEY AUTOINCREMENT,
     pipeline         TEXT NOT NULL,
     status           TEXT NOT NULL, -- running, complete, stopped, failed, interrupted
     started_at_ms    INTEGER NOT NULL,
     ended_at_ms      INTEGER,
     software_version TEXT NOT NULL,
     request_json     TEXT NOT NULL  -- source and every setting, defaults included
   ) STRICT;

   -- Apart from the catalogue, because masks make a snapshot large.
   CREATE TABLE analysis_results (
     analysis_id   INTEGER PRIMARY KEY REFERENCES analyses (id),
     snapshot_json TEXT NOT NULL     -- summary, geometry with masks, alignment report, accounts
   ) STRICT;

   CREATE TABLE analysis_histograms (
     analysis_id  INTEGER NOT NULL REFERENCES analyses (id),
     histogram_id TEXT NOT NULL,
     position     INTEGER NOT NULL,
     spec_json    TEXT NOT NULL,
     encoding     TEXT NOT NULL,     -- f64le-zlib
     bins         BLOB NOT NULL,
     PRIMARY KEY (analysis_id, histogram_id)
   ) STRICT;`,
];
