import { ActionIcon, Autocomplete, Button, Checkbox, NativeSelect, type OptionsFilter, TextInput } from '@mantine/core';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../common/text/format.js';
import { quantity } from '../../common/parameters/parameters.js';
import {
  DEFAULT_MAX_NOISE_PER_EVENT,
  MAX_SCAN_AXES,
  pointEndSchema,
  type ScanRequest,
  scanRequestSchema,
} from '../../common/procedures/scans.js';
import { ActionButton } from '../components/action-button.js';
import { DeclaredField, declaredValue } from '../components/declared-field.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { FIELD_LOOKS } from '../components/parameter-field.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useKept } from '../engine/kept.js';
import { useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import { withPower } from '../engine/power.js';
import { useOpenSetup } from '../engine/setup.js';
import { type Axis, pathsFound, readAxis } from './read-axis.js';

const FIELDS = {
  durationS: ['Time with beam', pointEndSchema.shape.durationS],
  tracks: ['Tracks', pointEndSchema.shape.tracks],
  events: ['Events', pointEndSchema.shape.events],
  percent: ['Efficiency error', quantity('%', 1e-4, 50, "Half the width of the efficiency's interval").optional()],
  settleS: ['Settling time', scanRequestSchema.shape.settleS],
  maxNoiseHz: ['Noise limit per pixel', scanRequestSchema.shape.maxNoiseHz],
  maxNoisePerEvent: [
    'Limit if triggered',
    scanRequestSchema.shape.maxNoisePerEvent.unwrap().default(DEFAULT_MAX_NOISE_PER_EVENT),
  ],
} as const;
type Field = keyof typeof FIELDS;

interface Draft {
  vary: Axis[];
  texts: Partial<Record<Field, string>>;
  plane: string;
  waitsForBeam: boolean;
}

const NO_AXIS = { path: '', values: '' };
const FIRST_DRAFT: Draft = { vary: [NO_AXIS], texts: { durationS: '10s' }, plane: '', waitsForBeam: true };

function requestOf({
  vary,
  texts,
  plane,
  waitsForBeam,
}: Draft): Omit<Partial<ScanRequest>, 'vary' | 'end'> & Pick<ScanRequest, 'vary' | 'end'> {
  const value = (field: Field): number | undefined => declaredValue(FIELDS[field][1], texts[field]);
  const percent = value('percent');
  const end = {
    durationS: value('durationS'),
    tracks: value('tracks'),
    events: value('events'),
    precision: percent && percent / 100,
  };
  return {
    vary,
    end,
    plane: plane || undefined,
    waitsForBeam,
    settleS: value('settleS'),
    maxNoiseHz: value('maxNoiseHz'),
    maxNoisePerEvent: value('maxNoisePerEvent'),
  };
}

export function ScanForm({ onAdded }: { onAdded: (id: number) => void }): ReactNode {
  const [draft, setDraft] = useKept('scan', FIRST_DRAFT);
  const version = useControl(({ setup }) => setup.version);
  const isQueued = useControl(({ procedure }) => procedure?.kind === 'scan');
  const planes = useOpenSetup()?.planes.map(({ geometry }) => geometry.name) ?? [];
  const { data: own = [] } = usePolled(['scan-parameters', version], () => api.parameters.list.query(), false);
  const ofAllPlanes = own.filter(({ path }) => path.startsWith(`${planes[0]}.`));
  const parameters = [...own, ...ofAllPlanes.map((one) => ({ ...one, path: one.path.replace(/^[^.]+/, '*') }))];
  const filter: OptionsFilter = ({ search, limit }) =>
    pathsFound(search, parameters)
      .slice(0, limit)
      .map((path) => ({ value: path, label: path }));
  const { vary, texts } = draft;
  const [typingAt, setTypingAt] = useState<number>();
  const readings = vary.map((axis) => readAxis(axis, parameters));
  const add = useAction(
    'Start scan',
    (_: void, force) =>
      withPower('The scan', (powerUp) =>
        api.scans.add.mutate({
          request: requestOf({ ...draft, vary: readings.map(({ understood }) => understood) }),
          force,
          powerUp,
        }),
      ),
    { onSuccess: ({ id }) => onAdded(id), showsProblem: true },
  );
  const points = readings.reduce((product, { count }) => product * count, 1);
  const change = (part: Partial<Draft>): void => setDraft({ ...draft, ...part });
  const changeAxis = (index: number, part: Partial<Axis>): void =>
    change({ vary: vary.with(index, { ...vary[index], ...part }) });
  const field = (name: Field): ReactNode => (
    <DeclaredField
      label={FIELDS[name][0]}
      schema={FIELDS[name][1]}
      value={texts[name] ?? ''}
      onChange={(text) => change({ texts: { ...texts, [name]: text } })}
    />
  );

  return (
    <Panel title="New scan">
      <div className="procedure-form">
        {vary.map((axis, index) => (
          <fieldset key={index}>
            <legend>{index === 0 ? 'Vary' : 'At each of those, vary'}</legend>
            <Autocomplete
              {...FIELD_LOOKS}
              aria-label={`Parameter ${index + 1}`}
              placeholder="Type to find a parameter"
              data={parameters.map(({ path }) => path)}
              filter={filter}
              limit={40}
              value={axis.path}
              error={typingAt !== index && readings[index].pathProblem}
              onChange={(path) => changeAxis(index, { path })}
              onFocus={() => setTypingAt(index)}
              onBlur={() => setTypingAt(undefined)}
              rightSection={
                vary.length > 1 && (
                  <ActionIcon
                    size="sm"
                    variant="subtle"
                    color="gray"
                    aria-label={`Remove parameter ${index + 1}`}
                    onClick={() => change({ vary: vary.toSpliced(index, 1) })}
                  >
                    <X size="0.9rem" />
                  </ActionIcon>
                )
              }
            />
            <TextInput
              {...FIELD_LOOKS}
              aria-label={`Values ${index + 1}`}
              placeholder="0.70V:0.75V:5mV"
              spellCheck={false}
              description={readings[index].meaning}
              error={readings[index].valuesProblem}
              value={axis.values}
              onChange={(event) => changeAxis(index, { values: event.target.value })}
              onBlur={() => changeAxis(index, { values: readings[index].understood.values })}
            />
          </fieldset>
        ))}
        <Button
          size="compact-xs"
          variant="default"
          disabled={vary.length >= MAX_SCAN_AXES}
          onClick={() => change({ vary: [...vary, NO_AXIS] })}
        >
          Nest another parameter
        </Button>
        <fieldset>
          <legend>End a point at the first of</legend>
          <div className="field-pairs">
            {field('durationS')}
            {field('events')}
            {planes.length > 0 && field('tracks')}
            {planes.length > 0 && field('percent')}
          </div>
        </fieldset>
        <div className="field-pairs">
          {planes.length > 0 && field('maxNoiseHz')}
          {planes.length > 0 && field('maxNoisePerEvent')}
          {field('settleS')}
          {planes.length > 0 && (
            <>
              <NativeSelect
                size="xs"
                mt="auto"
                aria-label="Plane to measure"
                data={[{ value: '', label: 'Plane: auto' }, ...planes]}
                value={draft.plane}
                onChange={(event) => change({ plane: event.target.value })}
              />
              <Checkbox
                size="xs"
                mt={6}
                label="Wait for beam"
                checked={draft.waitsForBeam}
                onChange={(event) => change({ waitsForBeam: event.target.checked })}
              />
            </>
          )}
        </div>
        {add.problem !== undefined && (
          <Notice tone="error" title="Nothing was started.">
            {add.problem}
          </Notice>
        )}
        <ActionButton disabled={points === 0} loading={add.isPending} onClick={() => add.run()}>
          {`${isQueued ? 'Queue' : 'Start'} scan${points > 0 ? ` of ${counted(points, 'point')}` : ''}`}
        </ActionButton>
        {points === 0 && <p className="remark">To start, give each parameter and its values.</p>}
      </div>
    </Panel>
  );
}
