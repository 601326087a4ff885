import { TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import type { ReactNode } from 'react';

export function SearchInput(props: { label: string; value: string; onChange: (text: string) => void }): ReactNode {
  return (
    <TextInput
      type="search"
      aria-label={props.label}
      placeholder={props.label}
      leftSection={<Search size="0.9rem" />}
      size="xs"
      w="16rem"
      maxLength={200}
      value={props.value}
      onChange={(event) => props.onChange(event.target.value)}
    />
  );
}
