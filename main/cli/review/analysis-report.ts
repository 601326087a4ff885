import { analysisOrigin } from '../../../common/review/origin.js';
import type { TriggerStatus } from '../../../common/trigger/trigger.js';
import { CONSTANT_TITLES, fittedConstants, heldNotes, outcomeOf } from '../../../common/planes/alignment-text.js';
import type { AlignmentReport } from '../../../common/planes/alignment.js';
import type { CurrentAnalysis } from '../../control/analyses/analysis-control.js';
import { definitionOf } from '../../pipelines/definitions.js';
import { commandsOf } from '../pipeline-commands.js';
import { figureTable } from '../terminal/figure-table.js';
import { formatCount, formatTable } from '../terminal/output.js';
import { backendLines } from '../terminal/backend-output.js';

function triggerLines({ backend, accounts }: TriggerStatus): string[] {
  const drops = accounts.flatMap(({ stage, unit, dropped }) =>
    Object.entries(dropped)
      .filter(([, count]) => count > 0)
      .map(([reason, count]) => `Dropped at ${stage}: ${formatCount(count)} ${unit} (${reason})`),
  );
  return [...backendLines(backend), ...drops];
}

function alignmentLines(report: AlignmentReport): string[] {
  const { status, method, iterations, notes, onlyMasks, onlyEta, planes, after } = report;
  if (onlyMasks || onlyEta) return notes;
  const outcome = status === 'running' ? 'unfinished' : outcomeOf(report);
  const rows = planes?.map((fit, index) => [fit.name, ...fittedConstants(after.planes[index], fit)]);
  const table = rows ? formatTable([['Plane', ...CONSTANT_TITLES], ...rows]).split('\n') : [];
  return [
    `Alignment (${method}): ${outcome} after ${iterations.length} iterations`,
    ...[...notes, ...table, ...heldNotes(planes ?? [])].map((line) => `  ${line}`),
  ];
}

/** The result of an analysis, for people. */
export async function analysisReport({ id, snapshot }: CurrentAnalysis): Promise<string> {
  const { phase, elapsedS, trigger, alignment, summary, figures } = snapshot;
  const described = summary && (await commandsOf(definitionOf(snapshot.pipeline))).describeSummary?.(summary);
  const heading = [
    `Analysis ${id} (${analysisOrigin(snapshot)}): ${phase} after ${elapsedS.toFixed(1)} s`,
    ...(trigger ? triggerLines(trigger) : []),
    ...(alignment ? alignmentLines(alignment) : []),
  ];
  return [
    heading.join('\n'),
    ...(described ?? [figures.length > 0 ? figureTable(figures) : 'Nothing was analysed.']),
  ].join('\n\n');
}
