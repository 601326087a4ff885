import { Button, NativeSelect } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Crosshair } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AlignmentMethod, AlignmentReport } from '../../common/telescope.js';
import { ShownPage } from '../components/shown-page.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { ALIGNMENT_METHODS, optionsOf } from '../components/vocabulary.js';
import type { Shown } from '../engine/shown.js';
import { api } from '../engine/api.js';
import { type Analysis, isRunning, sourceOf, useLive } from '../engine/live.js';
import { navigate } from '../frame/route.js';
import { ConstantsTable, IterationTable } from './alignment-tables.js';

function Outcome({ report }: { report: AlignmentReport | null }): ReactNode {
  if (report === null) {
    return (
      <Notice tone="neutral" title="Not aligned.">
        The geometry is used as given.
      </Notice>
    );
  }
  const effort = `${ALIGNMENT_METHODS[report.method]}, ${report.iterations.length} iterations`;
  const [tone, title, text] = (
    {
      running: ['busy', 'Aligning…', `${effort} so far.`],
      converged: ['good', 'Converged.', `${effort}. The plots show the new constants.`],
      failed: ['error', 'Alignment failed; the constants are unchanged.', report.reason],
    } as const
  )[report.status];
  return (
    <Notice tone={tone} title={title}>
      {text}
    </Notice>
  );
}

function Alignment({ shown, analysis }: { shown: Shown; analysis: Analysis }): ReactNode {
  const { snapshot, request } = analysis;
  const { specs } = shown;
  const isCurrent = useLive(({ current }) => current?.id === analysis.id);
  const report = snapshot.alignment;
  const planes = snapshot.geometry?.planes ?? [];
  const [method, setMethod] = useState<AlignmentMethod>(report?.method ?? request.alignmentMethod);
  const [chosenPlane, setPlane] = useState<string>();
  const plane = planes.find(({ name }) => name === chosenPlane) ?? planes.find(({ isDut }) => isDut) ?? planes.at(-1);
  const isAvailable = useLive(
    ({ connection, current }) => connection === 'connected' && (isCurrent || !isRunning(current)),
  );
  const align = useMutation({
    mutationFn: () =>
      isCurrent
        ? api.analysis.align.mutate({ method })
        : api.analysis.start.mutate({ ...request, align: true, alignmentMethod: method }),
    onSuccess: ({ id }) => navigate({ source: sourceOf(id) }),
  });
  const residuals = specs.filter((spec) => spec.plane === plane?.name && /^residual-(x|y|x-vs-y)$/.test(spec.kind));

  return (
    <>
      <div className="controls">
        <Button
          leftSection={<Crosshair size="1rem" />}
          disabled={!isAvailable}
          loading={align.isPending || snapshot.phase === 'aligning'}
          onClick={() => align.mutate()}
        >
          Align
        </Button>
        <NativeSelect
          aria-label="Alignment method"
          data={optionsOf(ALIGNMENT_METHODS)}
          value={method}
          onChange={(event) => setMethod(event.target.value as AlignmentMethod)}
        />
        <p className="remark" style={{ flex: 1 }}>
          {shown.isFilling
            ? 'If it converges, the analysis starts again with the new constants and the plots are cleared.'
            : 'Repeats this analysis with alignment, as a new one. This result is kept.'}
        </p>
        <NativeSelect
          aria-label="Plane"
          w="15rem"
          data={planes.map(({ name }) => ({ value: name, label: `Residuals of ${name}` }))}
          value={plane?.name ?? ''}
          onChange={(event) => setPlane(event.target.value)}
        />
      </div>
      {align.error ? (
        <Notice tone="error" title="The alignment did not start.">
          {align.error.message}
        </Notice>
      ) : (
        <Outcome report={report} />
      )}
      <div className="plot-row">
        <DeclaredPlots shown={shown} specs={residuals} />
      </div>
      {report?.status === 'converged' && <ConstantsTable report={report} />}
      {report && (
        <div className="columns">
          <IterationTable report={report} />
          <Panel title="Notes" remark={report.notes.length === 0 ? 'None.' : undefined}>
            <ul className="notes">
              {report.notes.map((note, index) => (
                <li key={index}>{note}</li>
              ))}
            </ul>
          </Panel>
        </div>
      )}
    </>
  );
}

export function AlignmentView(): ReactNode {
  return (
    <ShownPage title="Alignment">
      {(shown) => shown.analysis && <Alignment shown={shown} analysis={shown.analysis} />}
    </ShownPage>
  );
}
