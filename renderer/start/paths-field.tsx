import { Group, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { BrowseButton } from '../components/browse-button.js';

export function pathsIn(text = ''): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

interface PathsFieldProps {
  label: string;
  description: string;
  required: boolean;
  multiple: boolean;
  /** One path a line. */
  value: string;
  onChange: (text: string) => void;
}

export function PathsField({ multiple, onChange, ...field }: PathsFieldProps): ReactNode {
  const shared = {
    ...field,
    flex: 1,
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  return (
    <Group align="end" gap="xs">
      {multiple ? (
        <Textarea {...shared} autosize minRows={field.required ? 2 : 1} maxRows={4} />
      ) : (
        <TextInput {...shared} />
      )}
      <BrowseButton
        title={`Choose the ${field.label.toLowerCase()}`}
        multiple={multiple}
        onChosen={(paths) => onChange(paths.join('\n'))}
      />
    </Group>
  );
}
