import type { ReactNode } from 'react';
import { sourceLagOf } from '../../common/devices/source-lag.js';
import { figureValue, type RunFigure } from '../../common/runs/figures.js';
import type { RichLiveSettings } from '../../common/rich/rich-live.js';
import type { TriggerStatus } from '../../common/trigger/trigger.js';
import { DataTable } from '../components/data-table.js';
import { Meter } from '../components/meter.js';
import { Panel } from '../components/panel.js';
import { useReadings } from '../engine/readings.js';
import type { Shown } from '../engine/shown.js';
import { countText, formatCount, formatFixed, formatQuantity, formatRate } from '../format.js';

/** `elapsedS` is null where events were not taken in real time. */
export function FlagTable({
  figures,
  elapsedS,
}: {
  figures: readonly RunFigure[];
  elapsedS: number | null;
}): ReactNode {
  const events = figureValue(figures, 'events') ?? 0;
  const rateOf = ({ value }: RunFigure): number | null =>
    value === null || !elapsedS ? null : (value * events) / 100 / elapsedS;
  return (
    <Panel
      title="Accept rate per condition"
      remark={`Of ${formatCount(events)} events. Each is judged by itself, whether late or not; rates are means over the run, pauses included.`}
    >
      <DataTable
        rows={figures.filter(({ id }) => id.startsWith('condition.'))}
        columns={[
          { title: 'Condition', cell: ({ title }) => title, isText: true, width: '40%' },
          { title: 'Share [%]', cell: ({ value }) => formatFixed(value, 2) },
          { title: 'Share', cell: ({ value }) => <Meter fraction={(value ?? 0) / 100} />, isText: true },
          { title: 'Rate', cell: (figure) => formatRate(rateOf(figure)) },
        ]}
      />
    </Panel>
  );
}

interface LatencyProps {
  trigger: TriggerStatus;
  settings: RichLiveSettings | undefined;
  shown: Shown;
}

function policyOf(settings: RichLiveSettings | undefined): string {
  if (!settings) return '';
  if (settings.parasitic) return 'Parasitic: no decision is sent.';
  return `Late events are ${settings.latePolicy === 'accept' ? 'accepted' : 'rejected'}, and marked.`;
}

const percentText = (part: number | null, all: number | null): string =>
  part === null || !all ? countText(null) : `${formatFixed((100 * part) / all, 3)} %`;

export function LatencyTable({ trigger, settings, shown }: LatencyProps): ReactNode {
  const all = useReadings(shown) ?? [];
  const readings = all.filter(({ deviceKind }) => deviceKind === 'trigger-processor');
  const lag = sourceLagOf(all);
  const outside = (id: string): number | null => readings.find(({ path }) => path.endsWith(`.${id}`))?.value ?? null;
  const { total } = trigger.latency;
  const times = [
    ['Median', total.p50Ms, 'latency_p50', lag?.p50Ms],
    ['99 %', total.p99Ms, 'latency_p99', lag?.p99Ms],
    ['99.9 %', total.p999Ms, 'latency_p999', lag?.p999Ms],
    ['Maximum', total.maxMs, 'latency_max', lag?.maxMs],
  ] as const;
  const [seenLate, markedLate] = [outside('seen_late'), outside('marked_late')];
  const rows = [
    ...times.map(([title, ms, id, lagMs]) => [
      title,
      formatQuantity(total.count > 0 ? ms : null, 'ms'),
      formatQuantity(outside(id), 'ms'),
      formatQuantity(lagMs ?? null, 'ms'),
    ]),
    ['Decisions', formatCount(trigger.events), countText(outside('decisions'))],
    ['Deadline misses', formatCount(trigger.deadlineMisses), countText(seenLate)],
    [
      'Share later than the deadline',
      percentText(trigger.deadlineMisses, trigger.events),
      percentText(seenLate, outside('decisions')),
      lag ? `${formatFixed(lag.overDeadlinePercent, 3)} %` : '',
    ],
    [
      'Misses seen only outside',
      '',
      countText(seenLate === null || markedLate === null ? null : seenLate - markedLate),
    ],
    ...(lag?.skippedS ? [['Beam left out', '', '', formatQuantity(lag.skippedS, 's')]] : []),
    ...(outside('dropped_packets') ? [['Replies dropped outside', '', countText(outside('dropped_packets'))]] : []),
  ];
  return (
    <Panel
      title={`Latency against the deadline of ${trigger.deadlineMs} ms`}
      remark={`Inside: first packet to decision. Outside: ${readings.length > 0 ? 'scheduled send to reply, by the emulator' : 'this run has no such measurement'}. ${lag ? 'Emulator lag: scheduled to actual send, on the worst link. ' : ''}${policyOf(settings)}`}
    >
      <DataTable
        rows={rows}
        columns={[
          { title: 'Per event', cell: ([title]) => title, isText: true, width: '40%' },
          { title: 'Inside', cell: (row) => row[1] },
          { title: 'Outside', cell: (row) => row[2] },
          ...(lag ? [{ title: 'Emulator lag', cell: (row: string[]) => row[3] }] : []),
        ]}
      />
    </Panel>
  );
}
