/** A step of `MIGRATIONS`: never edit it. It keeps what the live views show beside histograms and counters. */
export const STORED_RUN_SCHEMA = `
CREATE TABLE sample_events (
  source     TEXT NOT NULL,     -- run/12, analysis/7
  position   INTEGER NOT NULL,
  event_json TEXT NOT NULL,     -- as its pipeline's display takes it
  PRIMARY KEY (source, position)
) STRICT;

CREATE TABLE run_readings (
  run           INTEGER PRIMARY KEY REFERENCES runs (run),
  readings_json TEXT NOT NULL   -- the devices' read-backs at the end of the run
) STRICT;

-- An index, so that the run table need not read whole setups to choose its columns.
CREATE TABLE setup_pipelines (
  version  INTEGER PRIMARY KEY,
  pipeline TEXT NOT NULL
) STRICT;

CREATE TRIGGER index_setup_pipeline AFTER INSERT ON setup_versions BEGIN
  INSERT OR IGNORE INTO setup_pipelines VALUES (NEW.version, NEW.setup_json ->> '$.pipeline.kind');
END;

INSERT OR IGNORE INTO setup_pipelines SELECT version, setup_json ->> '$.pipeline.kind' FROM setup_versions;`;
