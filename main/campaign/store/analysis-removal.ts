import type { Statement } from './changes.js';

/**
 * Removes an analysis with all that refers to it. Its number is never given again, because SQLite remembers the highest.
 * Figures and settings are indexed only of complete re-analyses, which are never removed.
 */
export function analysisRemoval(id: number): Statement[] {
  return [
    ['DELETE FROM sample_events WHERE source = ?', `analysis/${id}`],
    ...['reanalyses', 'analysis_histograms', 'analysis_results'].map((table): Statement => [
      `DELETE FROM ${table} WHERE analysis_id = ?`,
      id,
    ]),
    ['DELETE FROM analyses WHERE id = ?', id],
  ];
}
