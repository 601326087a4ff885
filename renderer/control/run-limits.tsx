import { type ReactNode, useState } from 'react';
import { parameterText, problemIn } from '../../common/parameters/parameter-text.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { ParameterField } from '../components/parameter-field.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';

const LABELS = {
  'run.max_duration': 'End a run after',
  'run.max_events': 'or at events',
  'run.max_size': 'or at file size',
  'run.roll_over': 'Then start the next',
};

/** The setup's own limits, so that they also hold for the button in the bar. */
export function RunLimits(): ReactNode {
  const version = useControl(({ setup }) => setup.version);
  const isOverridden = useControl(({ run }) => run !== null && run.isActive && run.hasOwnLimits);
  const read = async (): Promise<ParameterInfo[]> =>
    (await api.parameters.list.query()).filter(({ path }) => path in LABELS);
  const { data: parameters } = usePolled(['run-limits', version], read, false);
  const set = useAction('Set the limit', (change: { path: string; value: string }, force) =>
    api.parameters.set.mutate({ changes: [change], force }),
  );
  // A faulty text stays in its field, with the message under it.
  const [faulty, setFaulty] = useState<Partial<Record<string, string>>>({});
  const enter = (parameter: ParameterInfo, text: string): void => {
    const { path, value, unit } = parameter;
    const isFaulty = problemIn(text, parameter) !== undefined;
    setFaulty({ ...faulty, [path]: isFaulty ? text : undefined });
    if (!isFaulty && text !== parameterText(value, unit)) set.run({ path, value: text || 'default' });
  };
  return (
    <div className="run-limits">
      {Object.entries(LABELS).map(([path, label]) => {
        const parameter = parameters?.find((known) => known.path === path);
        return (
          <div key={path} style={{ minHeight: '3.5rem' }}>
            <p className="remark">{label}</p>
            {parameter && (
              <ParameterField
                isBare
                parameter={parameter}
                label={label}
                placeholder={parameter.type === 'boolean' ? undefined : 'no limit'}
                value={faulty[path] ?? parameterText(parameter.value, parameter.unit)}
                lockedBecause={
                  isOverridden ? 'This run has limits of its own, from the command or scan that started it' : undefined
                }
                onChange={(text) => enter(parameter, text)}
              />
            )}
            {parameter && faulty[path] !== undefined && (
              <p className="remark">In force: {parameterText(parameter.value, parameter.unit) || 'no limit'}</p>
            )}
          </div>
        );
      })}
    </div>
  );
}
