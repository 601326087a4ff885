import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { parseQuantity } from '../../common/parameters/units.js';
import { parseFilePlanes, parseTimeOffsets, parseTriggerOffsets, type Reading } from '../../common/review/reading.js';
import { FIELD_LOOKS } from '../components/parameter-field.js';
import type { ReadingDraft } from './file-choice.js';
import { flagValues } from '../components/flag-values.js';
import { pathsIn } from './paths-field.js';

const TEXTS = {
  triggerOffsets: {
    label: 'Trigger offsets',
    description: 'One plane, producer or file a line',
    placeholder: 'dut=-1',
  },
  timeOffsets: { label: 'Time offsets', description: 'One plane, producer or file a line', placeholder: 'dut=2.5us' },
  planes: {
    label: 'Planes of files',
    description: 'For files that do not name their plane',
    placeholder: 'dut=hits.h5',
  },
};
const LABELS: Record<keyof ReadingDraft, string> = {
  triggerOffsets: TEXTS.triggerOffsets.label,
  timeOffsets: TEXTS.timeOffsets.label,
  planes: TEXTS.planes.label,
  buildBy: 'Build events by',
  timeTolerance: 'Time tolerance',
  maskDir: 'Mask folder',
  noMasks: 'Leave out the masks',
  resync: 'Correct what is out of step',
};
const CLOCKS = [
  { value: '', label: 'Default' },
  { value: 'trigger', label: 'Trigger number' },
  { value: 'time', label: 'Time' },
];

export const masksOf = ({ maskDir, noMasks }: ReadingDraft): Pick<Reading, 'maskDir' | 'noMasks'> => ({
  maskDir: maskDir?.trim() || undefined,
  noMasks: noMasks || undefined,
});

/** Throws an `InputError` that names the field. */
export function readingOf(draft: ReadingDraft): Reading {
  const tolerance = draft.timeTolerance?.trim();
  return {
    ...masksOf(draft),
    triggerOffsets: parseTriggerOffsets(flagValues('--trigger-offset', draft.triggerOffsets), LABELS.triggerOffsets),
    timeOffsetsNs: parseTimeOffsets(flagValues('--time-offset', draft.timeOffsets), LABELS.timeOffsets),
    planeByFile: parseFilePlanes(flagValues('--plane', draft.planes), LABELS.planes),
    buildBy: draft.buildBy || undefined,
    timeToleranceNs: tolerance ? parseQuantity(tolerance, 'ns', LABELS.timeTolerance) : undefined,
    resync: draft.resync || undefined,
  };
}

/** What is set stays in sight while the fields are folded away, since it is remembered from other files. */
export function ReadingFields({
  draft,
  onChange,
}: {
  draft: ReadingDraft;
  onChange: (draft: ReadingDraft) => void;
}): ReactNode {
  const set = Object.entries(LABELS).flatMap(([key, label]) => {
    const value = draft[key as keyof ReadingDraft];
    return value === true ? label : value && value.trim() ? `${label} ${pathsIn(value).join(', ')}` : [];
  });
  const textOf = (key: Exclude<keyof ReadingDraft, 'noMasks' | 'resync'>): object => ({
    ...FIELD_LOOKS,
    label: LABELS[key],
    value: draft[key] ?? '',
    spellCheck: false,
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...draft, [key]: target.value }),
  });
  const checkbox = (key: 'noMasks' | 'resync', description: string): ReactNode => (
    <Checkbox
      label={LABELS[key]}
      description={description}
      checked={draft[key] ?? false}
      onChange={({ target }) => onChange({ ...draft, [key]: target.checked })}
    />
  );
  return (
    <details>
      <summary>Event building and masks{set.length > 0 && <b>: {set.join('; ')}</b>}</summary>
      <SimpleGrid cols={3}>
        {(['triggerOffsets', 'timeOffsets', 'planes'] as const).map((key) => (
          <Textarea key={key} {...textOf(key)} {...TEXTS[key]} autosize maxRows={4} />
        ))}
        <NativeSelect
          {...textOf('buildBy')}
          description="For hits that have both; by default the trigger number"
          data={CLOCKS}
        />
        <TextInput
          {...textOf('timeTolerance')}
          description="How far a hit with only a time may lie from its trigger"
          placeholder="1us"
        />
        <TextInput {...textOf('maskDir')} description="Where the geometry's mask files are" />
        {checkbox('resync', "As --resync: by the hits' positions")}
        {checkbox('noMasks', 'As --no-masks')}
      </SimpleGrid>
    </details>
  );
}
