import { memo, type ReactNode } from 'react';
import { parameterText } from '../../common/parameters/parameter-text.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { ParameterField } from '../components/parameter-field.js';
import { useControl } from '../engine/live.js';
import { useStore } from '../engine/store.js';
import { useExpertLockReason } from '../setup/expert-lock.js';
import { enter, pending } from './pending.js';

interface SettingFieldProps {
  parameters: readonly ParameterInfo[];
  label: string;
}

function Field({ parameters, label }: SettingFieldProps): ReactNode {
  const values = useStore(pending, (state) => state.values);
  const lockReason = useExpertLockReason();
  const isRunning = useControl(({ run }) => run?.isActive ?? false);
  const [first] = parameters;
  const texts = new Set(parameters.map(({ path, value, unit }) => values[path] ?? parameterText(value, unit)));
  const runReason = isRunning && !first.isLive ? 'It cannot be changed during a run.' : undefined;
  return (
    <ParameterField
      isBare
      parameter={first}
      label={label}
      value={texts.size === 1 ? [...texts][0] : ''}
      placeholder={texts.size === 1 ? undefined : 'various'}
      isChanged={parameters.every(({ path }) => path in values)}
      lockedBecause={(first.isExpert ? lockReason : undefined) ?? runReason}
      onChange={(text) => enter(parameters, text)}
    />
  );
}

/** The requested value of one parameter, or of the same one on several planes. Read-backs do not render it again. */
export const SettingField = memo(
  Field,
  (a, b) =>
    a.label === b.label &&
    a.parameters.length === b.parameters.length &&
    a.parameters.every((parameter, index) => parameter === b.parameters[index]),
);
