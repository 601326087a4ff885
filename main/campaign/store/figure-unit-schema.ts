const ID = "figure.value ->> 'id'";
const UNIT = "figure.value ->> 'unit'";
const VALUE = "figure.value ->> 'value'";

/** `dut.charge_mpv_e`, `dut.fake_hit_rate_per_pixel_per_event`. */
const WITH_UNIT = `${ID} || '_' || iif(${UNIT} = '', 'raw', ltrim(replace(${UNIT}, '/', '_per_'), '_'))`;
const NAME = `iif(${VALUE} IS NOT NULL AND ${UNIT} != (SELECT unit FROM figure_kinds WHERE figure_kinds.id = ${ID}),
                  ${WITH_UNIT}, ${ID})`;

function indexing(json: string, run: string, analysis: string): string {
  const figures = `json_each(${json}, '$.figures') AS figure`;
  return `
    UPDATE figure_kinds SET unit = ${UNIT} FROM ${figures}
      WHERE figure_kinds.id = ${ID} AND unit != ${UNIT}
        AND NOT EXISTS (SELECT 1 FROM run_figures WHERE run_figures.id = ${ID} AND run_figures.value IS NOT NULL);
    INSERT OR IGNORE INTO figure_kinds SELECT ${NAME}, figure.value ->> 'title', ${UNIT} FROM ${figures};
    INSERT OR IGNORE INTO run_figures
      SELECT ${run}, ${analysis}, ${NAME}, ${VALUE}, figure.value ->> '$.interval[0]', figure.value ->> '$.interval[1]'
      FROM ${figures};`;
}

/**
 * A step of `MIGRATIONS`: never edit it. A figure's unit may differ between runs, as that of a charge does once it is
 * calibrated. The first value decides the unit of its name in the index, and values in another get a name of their own.
 */
export const FIGURE_UNIT_SCHEMA = `
  DROP TRIGGER index_online_figures;
  CREATE TRIGGER index_online_figures AFTER INSERT ON run_results BEGIN
    ${indexing('NEW.acquisition_json', 'NEW.run', '0')}
  END;

  DROP TRIGGER index_reanalysed_figures;
  CREATE TRIGGER index_reanalysed_figures AFTER INSERT ON analysis_results
  WHEN NEW.snapshot_json ->> 'phase' = 'complete' AND NEW.snapshot_json ->> '$.alignment.status' IS NOT 'failed'
    AND NEW.analysis_id IN (SELECT analysis_id FROM reanalyses) BEGIN
    ${indexing('NEW.snapshot_json', '(SELECT run FROM reanalyses WHERE analysis_id = NEW.analysis_id)', 'NEW.analysis_id')}
  END;`;
