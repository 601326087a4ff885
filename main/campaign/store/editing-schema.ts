/** A step of `MIGRATIONS`: never edit it. */
export const EDITING_SCHEMA = `
  CREATE TABLE setup_drafts (
    id            TEXT PRIMARY KEY,
    base_version  INTEGER NOT NULL,
    text          TEXT NOT NULL,
    author        TEXT NOT NULL,
    changed_at_ms INTEGER NOT NULL,
    origin        TEXT,                      -- a preset or file; NULL for an edit of the base version
    folder        TEXT,                      -- where its relative paths start
    files_json    TEXT NOT NULL DEFAULT '{}' -- files sent with it, by name
  ) STRICT;

  -- The last row holds.
  CREATE TABLE expert_lock_changes (
    id        INTEGER PRIMARY KEY,
    at_ms     INTEGER NOT NULL,
    is_locked INTEGER NOT NULL,
    author    TEXT NOT NULL,
    reason    TEXT NOT NULL
  ) STRICT;

  CREATE TABLE mask_edits (
    id            INTEGER PRIMARY KEY,
    at_ms         INTEGER NOT NULL,
    setup_name    TEXT NOT NULL,
    setup_version INTEGER NOT NULL,
    plane         TEXT NOT NULL,
    kind          TEXT NOT NULL, -- chip, analysis
    added_json    TEXT NOT NULL, -- row * columns + column
    removed_json  TEXT NOT NULL,
    reason        TEXT NOT NULL,
    author        TEXT NOT NULL
  ) STRICT;
`;
