import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { tuningFields, type TuningKind, type TuningRequest, TUNINGS } from '../../common/procedures/tuning.js';
import { ActionButton } from '../components/action-button.js';
import { DeclaredField, declaredValue } from '../components/declared-field.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask } from '../engine/dialogue.js';
import { useKept } from '../engine/kept.js';
import { live, useControl } from '../engine/live.js';
import { withPower } from '../engine/power.js';
import { useOpenSetup } from '../engine/setup.js';

/** Label, and what an empty field means where there is no default. */
const FIELDS: Record<string, [string, string?]> = {
  duration: ['Duration'],
  'max-rate': ['Mask above'],
  pulses: ['Pulses per step'],
  steps: ['Steps'],
  from: ['From', 'automatic'],
  to: ['To', 'automatic'],
  column: ['Only column', 'all pixels'],
  row: ['Only row', 'all pixels'],
  threshold: ['Target, as injection', 'present mean'],
  noise: ['or noise per pixel'],
  strength: ['Trim strength', 'automatic'],
  step: ['Step'],
  settle: ['Settling time'],
};

/** What was chosen may belong to a setup that is no longer open. */
const chosenOf = (names: string[], text: string): string => (names.includes(text) ? text : names[0]);

export function TuningForm({ onStarted }: { onStarted: (id: number) => void }): ReactNode {
  const [kind, setKind] = useKept<TuningKind>('tuning-kind', 'noise');
  const [texts, setTexts] = useKept<Partial<Record<string, string>>>('tuning', {});
  const setup = useOpenSetup();
  const devices = useControl((snapshot) => snapshot.devices);
  const planes = setup?.planes.map(({ geometry }) => geometry).toSorted((a, b) => Number(b.isDut) - Number(a.isDut));
  const supplies = devices.filter(({ readings }) => readings.some(({ role }) => role === 'bias'));
  const choices: Partial<Record<string, string[]>> = {
    plane: planes?.map(({ name }) => name) ?? [],
    device: supplies.map(({ name }) => name),
  };
  const fields = tuningFields(kind).map((field) => ({ ...field, text: texts[`${kind}/${field.key}`] ?? '' }));
  const start = useAction(
    'Start tuning',
    (_: void, force) => {
      const entries = fields.map(({ key, schema, text }) => [
        key,
        choices[key] ? chosenOf(choices[key], text) : declaredValue(schema, text),
      ]);
      const request = { kind, ...Object.fromEntries(entries) } as TuningRequest;
      return withPower('The tuning', (powerUp) => api.tunings.start.mutate({ request, force, powerUp }));
    },
    { onSuccess: ({ id }) => onStarted(id), showsProblem: true },
  );
  const press = async (): Promise<void> => {
    const text = 'The bias goes to zero, and then up step by step.';
    const isAtOnce = live.state.control!.mode !== 'LIVE' || kind !== 'iv';
    if (isAtOnce || (await ask({ title: 'Move the supplies?', text, confirm: 'Start' }))) start.run();
  };

  return (
    <Panel title="New tuning">
      <div className="procedure-form">
        <NativeSelect
          aria-label="Kind of tuning"
          data={Object.entries(TUNINGS).map(([value, { title }]) => ({ value, label: title }))}
          value={kind}
          onChange={(event) => setKind(event.target.value as TuningKind)}
        />
        <p className="remark">{TUNINGS[kind].does}.</p>
        <div className="field-pairs">
          {fields.map(({ key, name, schema, text }) => {
            const onChange = (typed: string): void => setTexts({ ...texts, [`${kind}/${key}`]: typed });
            const names = choices[key];
            if (!names) {
              const [label, empty] = FIELDS[name];
              const placeholder = kind === 'iv' && name === 'to' ? 'working point' : empty;
              return (
                <DeclaredField key={`${kind}/${key}`} {...{ label, placeholder, schema, onChange }} value={text} />
              );
            }
            const label = key === 'plane' ? 'Plane' : 'Supply';
            return (
              names.length > 0 && (
                <div key={key} style={{ gridColumn: '1 / -1' }}>
                  <p className="remark">{label}</p>
                  <NativeSelect
                    size="xs"
                    aria-label={label}
                    data={names}
                    value={chosenOf(names, text)}
                    onChange={(event) => onChange(event.target.value)}
                  />
                </div>
              )
            );
          })}
        </div>
        {start.problem !== undefined && (
          <Notice tone="error" title="Nothing was started.">
            {start.problem}
          </Notice>
        )}
        <ActionButton loading={start.isPending} onClick={() => void press()}>
          Start tuning
        </ActionButton>
      </div>
    </Panel>
  );
}
