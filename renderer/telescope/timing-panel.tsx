import { Slider } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { type Plane, referenceIndex } from '../../common/geometry/geometry.js';
import { ActionButton } from '../components/action-button.js';
import { type Column, DataTable } from '../components/data-table.js';
import { Panel } from '../components/panel.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask } from '../engine/dialogue.js';
import type { Shown } from '../engine/shown.js';
import { formatFixed, formatNumber, formatPercent, NO_VALUE } from '../format.js';
import { geometryShown, timeWindowNs } from './shown.js';
import { type TimePeak, timePeak } from '../../common/telescope/time-peak.js';
import { useSmallHistograms } from './use-small-histograms.js';

const SIZE = { xBins: 1024 };
type Change = { path: string; value: string };
type Row = { plane: Plane; peak: TimePeak | undefined };

/** Frames are built with the offsets and the window that their run began with. */
async function applyInNewRun(changes: Change[], force: boolean): Promise<void> {
  await api.control.command.mutate({ command: 'stop', force });
  try {
    await api.parameters.set.mutate({ changes });
  } finally {
    await api.control.command.mutate({ command: 'start' });
  }
}

export function TimingPanel({ shown }: { shown: Shown }): ReactNode {
  const geometry = geometryShown(shown);
  const reference = geometry?.planes[referenceIndex(geometry)];
  const planes = geometry?.planes.filter((plane) => plane !== reference) ?? [];
  const views = useSmallHistograms(
    shown,
    planes.map(({ name }) => `time-correlation/${name}`),
    SIZE,
  );
  const [triedNs, setTried] = useState<number>();
  const apply = useAction('Set the timing', applyInNewRun, { onSuccess: () => setTried(undefined) });
  const { isMixed } = shown;
  const usedNs = timeWindowNs(shown);
  const axis = shown.specs.find(({ kind }) => kind === 'time-correlation')?.x;
  if (!reference || planes.length === 0 || usedNs === undefined || axis === undefined) return null;

  const binNs = (axis.max - axis.min) / axis.bins;
  const windowNs = triedNs ?? usedNs;
  const rows = planes.map((plane): Row => {
    const view = views?.get(`time-correlation/${plane.name}`);
    return { plane, peak: view && timePeak(view.x, view.bins) };
  });
  const columns: Column<Row>[] = [
    { title: 'Plane', isText: true, cell: ({ plane }) => plane.name },
    { title: 'Peak [ns]', cell: ({ peak }) => (peak ? formatFixed(peak.meanNs, 1) : 'no peak') },
    { title: 'RMS [ns]', cell: ({ peak }) => formatFixed(peak?.rmsNs, 1) },
    { title: 'Background per bin', cell: ({ peak }) => (peak ? formatNumber(peak.background) : NO_VALUE) },
    { title: 'Offset in use [ns]', cell: ({ plane }) => formatFixed(plane.timeOffsetNs, 1) },
    { title: `Cut by ±${windowNs} ns`, cell: ({ peak }) => (peak ? formatPercent(peak.cutShare(windowNs)) : NO_VALUE) },
  ];
  const offsets = rows.flatMap(({ plane, peak }): Change[] =>
    peak && Math.abs(peak.meanNs) > binNs
      ? [{ path: `${plane.name}.time_offset`, value: `${(plane.timeOffsetNs - peak.meanNs).toFixed(1)}ns` }]
      : [],
  );
  const confirm = async (changes: Change[]): Promise<void> => {
    const settings = changes.map(({ path, value }) => `${path} = ${value}`).join(', ');
    const text = `This ends run ${shown.number}, sets ${settings}, and starts the next run.`;
    if (await ask({ title: 'New timing needs a new run', text, confirm: 'Set and restart' })) apply.run(changes);
  };
  const canApply = shown.kind === 'live' && shown.isFilling && !apply.isPending;
  return (
    <Panel
      title="Timing in"
      remark={`Each plane's cluster times minus those of ${reference.name}, with chance pairs subtracted. A peak within one bin, ${formatNumber(binNs)} ns, of zero needs no offset.`}
      tools={
        <>
          <Slider
            w="13rem"
            mt="0.45rem"
            thumbLabel="Time window to try, in ns"
            label={null}
            min={1}
            max={Math.ceil(axis.max)}
            value={windowNs}
            onChange={setTried}
          />
          <ActionButton
            size="xs"
            variant="default"
            disabled={!canApply || windowNs === usedNs}
            onClick={() => void confirm([{ path: 'pipeline.time_window', value: `${windowNs}ns` }])}
          >
            Use this window
          </ActionButton>
          <ActionButton
            size="xs"
            variant="default"
            title={isMixed ? 'Settings changed in this run: clear the plots first' : 'Moves every peak to zero'}
            disabled={!canApply || isMixed || offsets.length === 0}
            onClick={() => void confirm(offsets)}
          >
            Accept offsets
          </ActionButton>
        </>
      }
    >
      <DataTable columns={columns} rows={rows} />
    </Panel>
  );
}
