import { figureValue, UNALIGNED_FIGURE } from '../../../common/runs/figures.js';
import { definitionOf } from '../../pipelines/definitions.js';
import type { StoredResult } from '../review/stored-results.js';
import { geometryTable, setupTable } from './conditions.js';
import { countBlocks } from './counts.js';
import { planeCuts, settingsTable } from './cuts.js';
import { dutSection } from './dut-section.js';
import { headed, paragraph, type Report, type Section } from './page.js';
import { PlotBook } from './plot-book.js';
import { resultBlocks } from './result-section.js';
import type { Subject } from './subject.js';

const UNALIGNED = 'The planes look unaligned, so residuals and efficiencies are no results. Align, and analyse again.';

/** The report of a run or an analysis. */
export async function resultReport(result: StoredResult, subject: Subject): Promise<Report> {
  const { summary, geometry, figures, histograms, number } = result;
  const { setup, history } = subject;
  const definition = definitionOf(result.pipeline);
  const isUnaligned = figureValue(figures, UNALIGNED_FIGURE) === 1;
  const title = [result.title, ...subject.marks, ...(isUnaligned ? ['unaligned'] : [])].join(', ');
  const book = new PlotBook(title);
  const specs = histograms
    .specs(number)
    .filter((spec) => !spec.hidden && (!summary || (definition.isReported?.(spec, summary) ?? true)));
  const duts = summary && !summary.isTrackless ? summary.planes.filter(({ isDut }) => isDut) : [];
  const sections: Section[] = [];
  for (const plane of duts) sections.push(await dutSection(result, plane, specs, book));
  const others = specs.filter((spec) => !duts.some(({ name }) => name === spec.plane));
  sections.push(
    { title: duts.length > 0 ? definition.title : 'Results', blocks: await resultBlocks(result, others, book) },
    { title: 'Cuts', blocks: [...settingsTable(subject.settings), ...(summary ? planeCuts(summary, geometry) : [])] },
    { title: 'Counts', blocks: countBlocks(summary, subject.sources, subject.accounts) },
    {
      title: 'Provenance',
      blocks: [
        ...subject.provenance,
        ...headed('Geometry', summary ? geometryTable(summary, geometry) : []),
        ...headed('Setup at the start of the run', setup ? setupTable(setup) : []),
      ],
    },
    { title: 'Notes and alarms', blocks: history.length > 0 ? history : paragraph('None.') },
  );
  return {
    title,
    subtitle: `${definition.title} · ${subject.subtitle}`,
    warnings: [...subject.warnings, ...(isUnaligned ? [UNALIGNED] : [])],
    sections,
  };
}
