const FIGURE_COLUMNS = `value ->> 'id', value ->> 'value', value ->> '$.interval[0]', value ->> '$.interval[1]'`;
const KIND_COLUMNS = `value ->> 'id', value ->> 'title', value ->> 'unit'`;

/**
 * A step of `MIGRATIONS`: never edit it. The figure and setting tables only index what results and setups hold, so that
 * a search need not read those.
 */
export const REVIEW_SCHEMA = `
  CREATE TABLE run_tags (
    run     INTEGER PRIMARY KEY,
    tag     TEXT,                 -- good, bad, test
    comment TEXT NOT NULL
  ) STRICT;

  CREATE TABLE reanalyses (
    analysis_id INTEGER PRIMARY KEY REFERENCES analyses (id),
    run         INTEGER NOT NULL,
    description TEXT NOT NULL     -- what differs from the recording
  ) STRICT;
  CREATE INDEX reanalyses_by_run ON reanalyses (run);

  CREATE TABLE figure_kinds (
    id    TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    unit  TEXT NOT NULL
  ) STRICT;

  CREATE TABLE run_figures (
    run         INTEGER NOT NULL,
    analysis_id INTEGER NOT NULL, -- 0: online
    id          TEXT NOT NULL,
    value       REAL,
    low         REAL,
    high        REAL,
    PRIMARY KEY (id, run, analysis_id)
  ) STRICT, WITHOUT ROWID;

  CREATE TRIGGER index_online_figures AFTER INSERT ON run_results BEGIN
    INSERT OR IGNORE INTO figure_kinds SELECT ${KIND_COLUMNS} FROM json_each(NEW.acquisition_json, '$.figures');
    INSERT OR IGNORE INTO run_figures
      SELECT NEW.run, 0, ${FIGURE_COLUMNS} FROM json_each(NEW.acquisition_json, '$.figures');
  END;

  CREATE TRIGGER index_reanalysed_figures AFTER INSERT ON analysis_results
  WHEN NEW.snapshot_json ->> 'phase' = 'complete' AND NEW.snapshot_json ->> '$.alignment.status' IS NOT 'failed'
    AND NEW.analysis_id IN (SELECT analysis_id FROM reanalyses) BEGIN
    INSERT OR IGNORE INTO figure_kinds SELECT ${KIND_COLUMNS} FROM json_each(NEW.snapshot_json, '$.figures');
    INSERT OR IGNORE INTO run_figures
      SELECT run, analysis_id, ${FIGURE_COLUMNS} FROM reanalyses, json_each(NEW.snapshot_json, '$.figures')
      WHERE analysis_id = NEW.analysis_id;
  END;

  INSERT OR IGNORE INTO figure_kinds SELECT ${KIND_COLUMNS} FROM run_results, json_each(acquisition_json, '$.figures');
  INSERT OR IGNORE INTO run_figures
    SELECT run, 0, ${FIGURE_COLUMNS} FROM run_results, json_each(acquisition_json, '$.figures');

  -- A row wherever a setting differs from the version before. The path '' marks each version that has been read.
  CREATE TABLE setting_changes (
    path    TEXT NOT NULL,
    version INTEGER NOT NULL,
    value   ANY,
    unit    TEXT NOT NULL,
    PRIMARY KEY (path, version)
  ) STRICT, WITHOUT ROWID;`;
