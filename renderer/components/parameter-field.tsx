import { NativeSelect, TextInput } from '@mantine/core';
import { Lock } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import {
  isBareNumber,
  type ParameterShape,
  parameterText,
  problemIn,
  rangeText,
  unitIn,
  withUnit,
} from '../../common/parameter-text.js';
import { READ_ONLY } from '../../common/remote.js';
import type { ParameterInfo } from '../../common/setup.js';
import { useIsWatcher } from '../engine/live.js';
import './parameters.css';

export interface ParameterFieldProps {
  /** A `ParameterInfo` will do. */
  parameter: ParameterShape & Partial<Pick<ParameterInfo, 'description' | 'default'>>;
  label: string;
  /** As typed, with its unit: `725mV`. Empty: not set. `parameterText` makes it from a value. */
  value: string;
  /** On Enter or on leaving the field, also with a faulty text: `problemIn` tells. A bare number has got its unit. */
  onChange: (text: string) => void;
  /** Found elsewhere, as by the engine. */
  problem?: string;
  /** It differs from what is in force. */
  isChanged?: boolean;
  /** Why it cannot be changed now. */
  lockedBecause?: string;
  /** The input alone, for a table that shows label and range itself. */
  isBare?: boolean;
  placeholder?: string;
}

/** One parameter, with its unit, range, default and help. Escape takes back what is being typed. */
export function ParameterField(props: ParameterFieldProps): ReactNode {
  const { parameter, label, value, onChange, problem, isChanged, isBare, placeholder } = props;
  const lockedBecause = useIsWatcher() ? READ_ONLY : props.lockedBecause;
  const [typed, setTyped] = useState<string | null>(null);
  const input = useRef<HTMLInputElement>(null);
  // Leaving one field may change the next just as Tab selects it; typing must still replace its text.
  useLayoutEffect(() => {
    if (typed === null && document.activeElement === input.current) input.current?.select();
  }, [value, typed]);
  const fallback = parameterText(parameter.default, parameter.unit);
  const unit = parameter.unit && (unitIn(value) ?? unitIn(fallback) ?? parameter.unit);
  const range = rangeText(parameter);
  const shared = {
    size: 'xs',
    className: 'parameter-field',
    wrapperProps: { 'data-changed': isChanged },
    label: isBare ? undefined : label,
    'aria-label': label,
    description: isBare ? undefined : [parameter.description, range && `(${range})`].filter(Boolean).join(' '),
    inputWrapperOrder: ['label', 'input', 'error', 'description'] as ('label' | 'input' | 'error' | 'description')[],
    error: problemIn(value, parameter) ?? problem,
    disabled: lockedBecause !== undefined,
    title: lockedBecause,
    leftSection: lockedBecause === undefined ? undefined : <Lock size="0.8rem" aria-hidden />,
  };

  const choices = parameter.type === 'boolean' ? ['true', 'false'] : parameter.choices;
  if (choices) {
    const unset = { value: '', label: placeholder ?? (fallback ? `${fallback} (default)` : 'not set') };
    const data = [unset, ...new Set([...choices, value].filter(Boolean))];
    return <NativeSelect {...shared} data={data} value={value} onChange={(event) => onChange(event.target.value)} />;
  }

  const commit = (): void => {
    const text = typed === null ? value : withUnit(typed, parameter, unit);
    setTyped(null);
    if (text !== value) onChange(text);
  };
  return (
    <TextInput
      {...shared}
      ref={input}
      value={typed ?? value}
      placeholder={placeholder ?? (fallback ? `${fallback} (default)` : 'not set')}
      rightSection={typed !== null && isBareNumber(typed) ? unit : undefined}
      spellCheck={false}
      autoComplete="off"
      onChange={(event) => setTyped(event.target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === 'Enter') commit();
        if (key === 'Escape') setTyped(null);
      }}
    />
  );
}
