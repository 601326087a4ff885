/** A step of `MIGRATIONS`: never edit it. It marks what was stored before with what it was made from. */
export const ORIGIN_SCHEMA = `
  -- An index, as setting_changes is: where a re-analysis differs from its run. The path '' marks each that has been read.
  CREATE TABLE reanalysis_settings (
    path        TEXT NOT NULL,
    run         INTEGER NOT NULL,
    analysis_id INTEGER NOT NULL,
    value       ANY,
    unit        TEXT NOT NULL,
    PRIMARY KEY (path, run, analysis_id)
  ) STRICT, WITHOUT ROWID;

  UPDATE analysis_results
  SET snapshot_json = json_set(snapshot_json, '$.recording',
    json_object('mode', runs.mode, 'status', runs.status, 'flags', json(runs.flags_json)))
  FROM analyses JOIN runs ON request_json ->> '$.source.rawPath' = files_json ->> 0
  WHERE analyses.id = analysis_id;

  -- The first account is that of the ring from which the reconstruction reads.
  UPDATE runs SET flags_json = json_insert(flags_json, '$[#]', 'sampled')
  WHERE run IN (
    SELECT run FROM run_results
    WHERE EXISTS (SELECT 1 FROM json_each(acquisition_json, '$.trigger.accounts[0].dropped') WHERE value > 0)
       OR EXISTS (SELECT 1 FROM json_each(acquisition_json, '$.conditions') WHERE value ->> 'code' = 'reconstruction-dead')
  );`;
