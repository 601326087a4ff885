import { NativeSelect, TextInput, Tooltip } from '@mantine/core';
import { Lock } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { InputError } from '../../common/text/errors.js';
import { attempt } from '../../common/parameters/number-list.js';
import {
  bareUnitOver,
  isNumeric,
  type ParameterShape,
  parameterText,
  problemIn,
  rangeText,
  readNumbers,
  scaled,
  understoodText,
} from '../../common/parameters/parameter-text.js';
import { READ_ONLY } from '../../common/api/remote.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { useIsWatcher } from '../engine/live.js';
import { capitalised, formatCount, formatUnit } from '../format.js';
import './parameters.css';

/** For other inputs that stand beside such a field. */
export const FIELD_LOOKS = {
  size: 'xs',
  className: 'parameter-field',
  inputWrapperOrder: ['label', 'input', 'error', 'description'] as ('label' | 'input' | 'error' | 'description')[],
};

export interface ParameterFieldProps {
  /** A `ParameterInfo` will do. */
  parameter: ParameterShape & Partial<Pick<ParameterInfo, 'description' | 'default'>>;
  label: string;
  /** As typed, with its unit: `725mV`. Empty: not set. `parameterText` makes it from a value. */
  value: string;
  /** On Enter or on leaving the field, as it was understood. A faulty text comes too: `problemIn` tells. */
  onChange: (text: string) => void;
  /** Found elsewhere, as by the engine. */
  problem?: string;
  /** It differs from what is in force. */
  isChanged?: boolean;
  /** Why it cannot be changed now. */
  lockedBecause?: string;
  /** The input alone, for a table that shows label and range itself. */
  isBare?: boolean;
  /** What holds while the field is empty. If it is a value, a bare number takes its unit. */
  placeholder?: string;
}

/** What a text means, in the parameter's usual unit: 0.5 GeV for `500MeV`. */
function meaningOf(text: string, parameter: ParameterShape, bareUnit: string | undefined): string | undefined {
  const readings = attempt(() => readNumbers(text, parameter, bareUnit));
  if (readings instanceof InputError) return undefined;
  const meanings = readings.map((reading) => {
    const { value, unit } = scaled(Number(reading.value.toPrecision(12)), parameter.unit ?? '');
    return `${Number.isSafeInteger(value) ? formatCount(value) : value} ${formatUnit(unit)}`.trim();
  });
  return meanings.join(', ');
}

/** The one field for numbers and settings, with unit, range, default and help. Escape takes back what is being typed. */
export function ParameterField(props: ParameterFieldProps): ReactNode {
  const { parameter, label, value, onChange, problem, isChanged, isBare, placeholder } = props;
  const lockedBecause = useIsWatcher() ? READ_ONLY : props.lockedBecause;
  const [typed, setTyped] = useState<string | null>(null);
  // A text that was refused stays in the field, and its bare numbers stay in the unit that they were typed over.
  const [refused, setRefused] = useState<{ text: string; unit: string | undefined }>();
  const input = useRef<HTMLInputElement>(null);
  // Leaving one field may change the next just as Tab selects it; typing must still replace its text.
  useLayoutEffect(() => {
    if (typed === null && document.activeElement === input.current) input.current?.select();
  }, [value, typed]);
  const fallback = parameterText(parameter.default, parameter.unit);
  const unit = refused?.text === value ? refused.unit : bareUnitOver(parameter, value, placeholder ?? '', fallback);
  const meaning = typed !== null && isNumeric(parameter) ? meaningOf(typed, parameter, unit) : undefined;
  const ownProblem = problemIn(value, parameter, unit);
  const range = rangeText(parameter);
  const shared = {
    ...FIELD_LOOKS,
    wrapperProps: { 'data-changed': isChanged },
    label: isBare ? undefined : label,
    'aria-label': label,
    description: isBare ? undefined : [parameter.description, range && `(${range})`].filter(Boolean).join(' '),
    error: meaning ? undefined : ownProblem ? capitalised(ownProblem) : problem,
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
    const text = typed === null ? value : understoodText(typed, parameter, unit);
    setTyped(null);
    setRefused(problemIn(text, parameter) ? { text, unit } : undefined);
    if (text !== value) onChange(text);
  };
  return (
    <TextInput
      {...shared}
      ref={input}
      value={typed ?? value}
      placeholder={placeholder ?? (fallback ? `${fallback} (default)` : 'not set')}
      inputContainer={(field) => (
        <>
          {field}
          {meaning && <Tooltip opened withArrow target={input} position="top-end" fz="xs" label={`= ${meaning}`} />}
        </>
      )}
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
