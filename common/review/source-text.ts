import { formatCount } from '../text/format.js';
import type { AnalysisSource } from './analysis.js';

const baseName = (path: string): string => path.replace(/^.*[\\/]/, '');

/** What an analysis read, in a few words: `run 12`, `hits.csv and 2 more`. */
export function sourceText(source: AnalysisSource): string {
  if (source.kind === 'run') return source.run === undefined ? baseName(source.rawPath) : `run ${source.run}`;
  if (source.kind === 'simulation') {
    const { events, particles } = source;
    return `simulation of ${formatCount(events ?? particles)} ${events === undefined ? 'particles' : 'events'}`;
  }
  const [first] = source.hitPaths;
  const others = source.hitPaths.length - 1;
  return baseName(first) + (others > 0 ? ` and ${others} more` : '');
}
