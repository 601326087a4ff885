import { NativeSelect } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { z } from 'zod';
import {
  type ActiveFault,
  type Fault,
  FAULT_TEXTS,
  type FaultKind,
  faultSchema,
} from '../../common/setup/simulation.js';
import { ActionButton } from '../components/action-button.js';
import { DeclaredField, declaredValue } from '../components/declared-field.js';
import { Panel } from '../components/panel.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { useOpenSetup } from '../engine/setup.js';
import { capitalised } from '../format.js';

const KINDS = Object.entries(FAULT_TEXTS).map(([value, { title }]) => ({ value, label: title }));
const EVERYWHERE = 'all';

const NUMBER_LABELS: Partial<Record<string, string>> = {
  packets: 'or just so many',
  delayS: 'Delay',
  rateHz: 'Rate',
  xUm: 'Shift in x',
  yUm: 'Shift in y',
};

const shapeOf = (kind: FaultKind): Record<string, z.ZodType> =>
  faultSchema.options.find((option) => option.shape.kind.value === kind)!.shape;

/** The numbers that say how hard a fault strikes. Each may be left out. */
function numbersOf(kind: FaultKind): [key: string, schema: z.ZodType][] {
  return Object.entries(shapeOf(kind)).filter(
    ([, schema]) =>
      (schema instanceof z.ZodDefault || schema instanceof z.ZodOptional) && schema.unwrap() instanceof z.ZodNumber,
  );
}

/** The field that says where a fault strikes, and whether it may be left out. */
function targetOf(kind: FaultKind): { field: 'plane' | 'source' | 'device'; isOptional: boolean } | undefined {
  const field = (['plane', 'source', 'device'] as const).find((name) => name in shapeOf(kind));
  return field && { field, isOptional: faultSchema.safeParse({ kind }).success };
}

function describe(fault: ActiveFault): string {
  const field = targetOf(fault.kind)?.field;
  const place = field && (fault as Partial<Record<typeof field, string>>)[field];
  return FAULT_TEXTS[fault.kind].title + (place ? ` on ${place}` : '');
}

export function FaultPanel(): ReactNode {
  const setup = useOpenSetup();
  const faults = useControl((snapshot) => snapshot.faults);
  const [kind, setKind] = useState<FaultKind>('silent-plane');
  const [chosen, setChosen] = useState('');
  const [texts, setTexts] = useState<Partial<Record<string, string>>>({});
  const inject = useAction('Inject', (fault: Fault, force) => {
    const numbers = numbersOf(kind).map(
      ([key, schema]) => [key, declaredValue(schema, texts[`${kind}/${key}`])] as const,
    );
    return api.control.inject.mutate({ fault: { ...fault, ...Object.fromEntries(numbers) }, force });
  });
  const clear = useAction('Mend', (fault: Fault, force) => api.control.clear.mutate({ fault, force }));

  const target = targetOf(kind);
  const names =
    (target?.field === 'device'
      ? setup?.devices.map(({ name }) => name)
      : setup?.planes.map(({ geometry }) => geometry.name)) ?? [];
  const places = !target
    ? []
    : !target.isOptional
      ? names
      : target.field === 'device'
        ? [EVERYWHERE]
        : [EVERYWHERE, ...names];
  const place = places.includes(chosen) ? chosen : places[0];
  const fault = { kind, ...(target && place !== EVERYWHERE && { [target.field]: place }) } as Fault;
  return (
    <Panel
      title="Rehearse a fault"
      remark="Only in a simulation. The fault goes into the emulators, so the alarms must find it by themselves."
    >
      <div className="stack">
        <div className="controls">
          <NativeSelect
            aria-label="Fault"
            w="13rem"
            data={KINDS}
            value={kind}
            onChange={(event) => setKind(event.target.value as FaultKind)}
          />
          <NativeSelect
            aria-label="Where"
            w="9rem"
            disabled={places.length < 2}
            data={places}
            value={place ?? ''}
            onChange={(event) => setChosen(event.target.value)}
          />
          <ActionButton onClick={() => inject.run(fault)}>Inject</ActionButton>
          <p className="remark">{FAULT_TEXTS[kind].help}</p>
        </div>
        {numbersOf(kind).length > 0 && (
          <div className="field-row">
            {numbersOf(kind).map(([key, schema]) => (
              <DeclaredField
                key={`${kind}/${key}`}
                label={NUMBER_LABELS[key] ?? capitalised(key)}
                schema={schema}
                value={texts[`${kind}/${key}`] ?? ''}
                onChange={(text) => setTexts({ ...texts, [`${kind}/${key}`]: text })}
              />
            ))}
          </div>
        )}
        <div className="controls" style={{ minHeight: '1.9rem' }}>
          {faults.length === 0 && <p className="remark">No fault is injected.</p>}
          {faults.map((active, index) => (
            <ActionButton key={index} size="xs" variant="default" onClick={() => clear.run(active)}>
              Mend: {describe(active)}
            </ActionButton>
          ))}
        </div>
      </div>
    </Panel>
  );
}
