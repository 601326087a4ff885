/** A step of `MIGRATIONS`: never edit it. Runs are not foreign keys, so that notes outlive a rebuilt catalogue. */
export const SHIFT_SCHEMA = `
  CREATE TABLE notes (
    id        INTEGER PRIMARY KEY,
    at_ms     INTEGER NOT NULL,
    author    TEXT NOT NULL,
    text      TEXT NOT NULL,
    run       INTEGER,
    handed_to TEXT
  ) STRICT;
  CREATE INDEX notes_by_run ON notes (run);

  CREATE TABLE note_plots (
    id      INTEGER PRIMARY KEY,
    note_id INTEGER REFERENCES notes (id), -- null between its upload and its note
    at_ms   INTEGER NOT NULL,
    title   TEXT NOT NULL,
    png     BLOB NOT NULL
  ) STRICT;
  CREATE INDEX note_plots_by_note ON note_plots (note_id);

  CREATE TABLE alignment_acceptances (
    id           INTEGER PRIMARY KEY,
    alignment    INTEGER NOT NULL REFERENCES alignments (version),
    setup_before INTEGER NOT NULL REFERENCES setup_versions (version),
    setup_after  INTEGER NOT NULL REFERENCES setup_versions (version),
    is_undone    INTEGER NOT NULL DEFAULT 0
  ) STRICT;`;
