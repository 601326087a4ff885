import { ActionIcon, Autocomplete, Button, Checkbox, NativeSelect, TextInput } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { InputError } from '../../common/errors.js';
import { counted } from '../../common/format.js';
import { quantity } from '../../common/parameters.js';
import { parameterText, rangeText } from '../../common/parameter-text.js';
import { scanValues } from '../../common/scan-values.js';
import { MAX_SCAN_AXES, pointEndSchema, type ScanRequest, scanRequestSchema } from '../../common/scans.js';
import type { ParameterInfo } from '../../common/setup.js';
import { ActionButton } from '../components/action-button.js';
import { DeclaredField, declaredValue } from '../components/declared-field.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask } from '../engine/dialogue.js';
import { live, useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import { useOpenSetup } from '../engine/setup.js';

type Axis = ScanRequest['vary'][number];

const FIELDS = {
  durationS: ['Time with beam', pointEndSchema.shape.durationS],
  tracks: ['Tracks', pointEndSchema.shape.tracks],
  events: ['Events', pointEndSchema.shape.events],
  percent: [
    'Efficiency error, %',
    quantity(undefined, 1e-4, 50, "Half the width of the efficiency's interval").optional(),
  ],
  settleS: ['Settling time', scanRequestSchema.shape.settleS],
  maxNoiseHz: ['Noise limit per pixel', scanRequestSchema.shape.maxNoiseHz],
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
  };
}

/** What the typed values mean, or what is wrong with them. */
function reading(
  { values }: Axis,
  parameter: ParameterInfo | undefined,
): { count: number; text: string; isWrong?: boolean } {
  if (!parameter) return { count: 0, text: 'FROM:TO:STEP, or a list with commas' };
  const range = parameter.choices?.join(', ') ?? rangeText(parameter);
  if (values.trim() === '')
    return { count: 0, text: `Now ${parameterText(parameter.value, parameter.unit) || 'not set'}. ${range}` };
  try {
    const found = scanValues(values, parameter, '').map((value) => parameterText(value, parameter.unit));
    return {
      count: found.length,
      text: found.length > 4 ? `${found[0]}, ${found[1]} … ${found.at(-1)}` : found.join(', '),
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { count: 0, text: `${error.problem}. ${error.remedy}.`, isWrong: true };
  }
}

export function ScanForm({ onAdded }: { onAdded: (id: number) => void }): ReactNode {
  const [draft, setDraft] = useSessionStorage({
    key: 'beamdesk-scan',
    defaultValue: FIRST_DRAFT,
    getInitialValueInEffect: false,
  });
  const version = useControl(({ setup }) => setup.version);
  const isQueued = useControl(({ procedure }) => procedure?.kind === 'scan');
  const planes = useOpenSetup()?.planes.map(({ geometry }) => geometry.name) ?? [];
  const { data: own = [] } = usePolled(['scan-parameters', version], () => api.parameters.list.query(), false);
  const ofAllPlanes = own.filter(({ path }) => path.startsWith(`${planes[0]}.`));
  const parameters = [...own, ...ofAllPlanes.map((one) => ({ ...one, path: one.path.replace(/^[^.]+/, '*') }))];
  const add = useAction('Start scan', (_: void, force) => api.scans.add.mutate({ request: requestOf(draft), force }), {
    onSuccess: ({ id }) => onAdded(id),
    showsProblem: true,
  });
  const { vary, texts } = draft;
  const readings = vary.map((axis) =>
    reading(
      axis,
      parameters.find(({ path }) => path === axis.path.trim()),
    ),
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
  const start = async (): Promise<void> => {
    const { mode, state } = live.state.control!;
    const text = 'The scan configures the devices and ramps the supplies to its first point.';
    const isAtOnce = isQueued || mode !== 'LIVE' || state === 'configured';
    if (isAtOnce || (await ask({ title: 'Switch the detector on?', text, confirm: 'Ramp up and scan' }))) add.run();
  };

  return (
    <Panel title="New scan">
      <div className="procedure-form">
        {vary.map((axis, index) => (
          <fieldset key={index}>
            <legend>{index === 0 ? 'Vary' : 'At each of those, vary'}</legend>
            <Autocomplete
              size="xs"
              aria-label={`Parameter ${index + 1}`}
              placeholder="Type to find a parameter"
              data={parameters.map(({ path }) => path)}
              limit={40}
              value={axis.path}
              onChange={(path) => changeAxis(index, { path })}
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
              size="xs"
              aria-label={`Values ${index + 1}`}
              placeholder="0.70V:0.75V:5mV"
              spellCheck={false}
              inputWrapperOrder={['input', 'description', 'error']}
              {...{ [readings[index].isWrong ? 'error' : 'description']: readings[index].text }}
              value={axis.values}
              onChange={(event) => changeAxis(index, { values: event.target.value })}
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
          {field('settleS')}
          {planes.length > 0 && (
            <>
              {field('maxNoiseHz')}
              <NativeSelect
                size="xs"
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
        <ActionButton disabled={points === 0} loading={add.isPending} onClick={() => void start()}>
          {`${isQueued ? 'Queue' : 'Start'} scan${points > 0 ? ` of ${counted(points, 'point')}` : ''}`}
        </ActionButton>
      </div>
    </Panel>
  );
}
