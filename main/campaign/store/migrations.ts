import { EDITING_SCHEMA } from './editing-schema.js';
import { FIGURE_UNIT_SCHEMA } from './figure-unit-schema.js';
import { LARGE_TEXT_SCHEMA } from './large-texts.js';
import { ORIGIN_SCHEMA } from './origin-schema.js';
import { PROCEDURE_SCHEMA } from './procedure-schema.js';
import { REVIEW_SCHEMA } from './review-schema.js';
import { SHIFT_SCHEMA } from './shift-schema.js';
import { STORED_RUN_SCHEMA } from './stored-run-schema.js';
import { SUPERVISION_SCHEMA } from './supervision-schema.js';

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

  `CREATE TABLE setup_versions (
     version       INTEGER PRIMARY KEY AUTOINCREMENT,
     name          TEXT NOT NULL,
     created_at_ms INTEGER NOT NULL,
     author        TEXT NOT NULL,
     note          TEXT NOT NULL,
     is_rebuilt    INTEGER NOT NULL, -- 1: taken from a raw file
     setup_json    TEXT NOT NULL     -- whole: text, chips, masks, trims and the files that it names
   ) STRICT;

   CREATE TABLE alignments (
     version       INTEGER PRIMARY KEY AUTOINCREMENT,
     created_at_ms INTEGER NOT NULL,
     author        TEXT NOT NULL,
     setup_name    TEXT NOT NULL,
     run           INTEGER,
     status        TEXT NOT NULL,    -- converged, failed
     report_json   TEXT NOT NULL     -- iterations, and the geometry before and after
   ) STRICT;

   -- All that a table of runs shows, and nothing large.
   CREATE TABLE runs (
     run              INTEGER PRIMARY KEY,
     status           TEXT NOT NULL, -- running, complete, incomplete, interrupted
     mode             TEXT NOT NULL, -- LIVE, SIMULATION
     setup_name       TEXT NOT NULL,
     setup_version    INTEGER NOT NULL REFERENCES setup_versions (version),
     software_version TEXT NOT NULL,
     started_at_ms    INTEGER NOT NULL,
     ended_at_ms      INTEGER,
     end_reason       TEXT,          -- hand, time, events, size, ramp-down, shutdown, fault, crash
     problem          TEXT,
     flags_json       TEXT NOT NULL DEFAULT '[]',
     files_json       TEXT NOT NULL, -- paths relative to the campaign folder
     bytes            INTEGER,
     packets          INTEGER,
     lost_packets     INTEGER,
     events           INTEGER,
     tracks           INTEGER
   ) STRICT;

   CREATE TABLE run_results (
     run              INTEGER PRIMARY KEY REFERENCES runs (run),
     acquisition_json TEXT NOT NULL  -- counters per source and stage, and the summary
   ) STRICT;

   CREATE TABLE run_events (
     run        INTEGER NOT NULL REFERENCES runs (run),
     position   INTEGER NOT NULL,
     at_ms      INTEGER NOT NULL,
     kind       TEXT NOT NULL,       -- setting, link-lost, link-restored, alignment
     event_json TEXT NOT NULL,
     PRIMARY KEY (run, position)
   ) STRICT;

   CREATE TABLE run_histograms (
     run          INTEGER NOT NULL REFERENCES runs (run),
     histogram_id TEXT NOT NULL,
     position     INTEGER NOT NULL,
     spec_json    TEXT NOT NULL,
     encoding     TEXT NOT NULL,     -- f64le-zlib
     bins         BLOB NOT NULL,
     PRIMARY KEY (run, histogram_id)
   ) STRICT;`,

  SUPERVISION_SCHEMA,
  EDITING_SCHEMA,
  SHIFT_SCHEMA,
  REVIEW_SCHEMA,
  PROCEDURE_SCHEMA,
  ORIGIN_SCHEMA,
  STORED_RUN_SCHEMA,
  LARGE_TEXT_SCHEMA,
  FIGURE_UNIT_SCHEMA,
];
