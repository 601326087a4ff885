import { writeFileSync } from 'node:fs';
import type { ExportRequest, ResultsChoice } from '../../../common/review/review.js';
import { InputError } from '../../../common/text/errors.js';
import { reanalysedScan } from '../review/reanalysed-scan.js';
import type { StoredResults } from '../review/stored-results.js';
import type { Connection } from '../store/connection.js';
import { ScanStore } from '../store/scan-store.js';
import { analysisSubject } from './analysis-subject.js';
import { type Report, reportHtml } from './page.js';
import { resultReport } from './result-report.js';
import { runSubject } from './run-subject.js';
import { scanReport } from './scan-report.js';

async function reportOf(
  database: Connection,
  stored: StoredResults,
  source: string,
  results: ResultsChoice,
): Promise<Report> {
  const [kind, number] = source.split('/');
  if (kind === 'scan') {
    const scan = new ScanStore(database).get(Number(number));
    if (!scan) throw new InputError(`scan ${number}`, 'this campaign has none', '"beamdesk scans" lists them');
    return scanReport(database, stored, results === 'online' ? scan : await reanalysedScan(stored, scan));
  }
  if (results === 'reanalysed')
    throw new InputError(source, "only a scan's report can turn to re-analyses", 'Name the re-analysis, as analysis/7');
  const result = stored.get(source);
  const subject =
    kind === 'run' ? runSubject(database, stored.run(result.number)) : analysisSubject(database, stored, result);
  return resultReport(result, subject);
}

/** Writes the page of `run/N`, `analysis/N` or `scan/N`. It reads the database, and no raw file. */
export async function writeReport(
  database: Connection,
  stored: StoredResults,
  { source, results }: ExportRequest,
  path: string,
): Promise<void> {
  if (source === undefined)
    throw new InputError('report', 'no source is named', 'Name one, as run/12, analysis/7 or scan/3');
  writeFileSync(path, reportHtml(await reportOf(database, stored, source, results)));
}
