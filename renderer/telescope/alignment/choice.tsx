import { NativeSelect } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { optionsOf } from '../../components/vocabulary.js';

/** A select over named values, which starts on the first. Returns the value, and the select to draw. */
export function useChoice<Value extends string>(label: string, names: Record<Value, string>): [Value, ReactNode] {
  const [value, setValue] = useState(Object.keys(names)[0] as Value);
  return [
    value,
    <NativeSelect
      aria-label={label}
      data={optionsOf(names)}
      value={value}
      onChange={(event) => setValue(event.target.value as Value)}
    />,
  ];
}
