import { Checkbox, Group, SimpleGrid, Textarea } from '@mantine/core';
import type { ReactNode } from 'react';
import type { GivenConstants } from '../../common/review/given-constants.js';
import { BrowseButton } from './browse-button.js';
import { flagValues } from './flag-values.js';
import { FIELD_LOOKS } from './parameter-field.js';

/** What `--region`, `--calibration` and `--eta` give, as it is typed. */
export interface ConstantsDraft {
  regions?: string;
  calibrations?: string;
  eta?: boolean;
}

const ETA_LABEL = 'Learn the η correction';

export function constantsOf(draft: ConstantsDraft): GivenConstants & { eta?: boolean } {
  const [regions, calibrations] = [
    flagValues('--region', draft.regions),
    flagValues('--calibration', draft.calibrations),
  ].map((values) => (values.length > 0 ? values : undefined));
  return { regions, calibrations, eta: draft.eta || undefined };
}

/** What is set stays in sight while the fields are folded away. */
export function ConstantFields({
  draft,
  onChange,
}: {
  draft: ConstantsDraft;
  onChange: (draft: ConstantsDraft) => void;
}): ReactNode {
  const { regions = [], calibrations = [], eta } = constantsOf(draft);
  const set = [...regions, ...calibrations, ...(eta ? [ETA_LABEL] : [])];
  const textOf = (key: 'regions' | 'calibrations'): object => ({
    ...FIELD_LOOKS,
    value: draft[key] ?? '',
    spellCheck: false,
    autosize: true,
    maxRows: 4,
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...draft, [key]: target.value }),
  });
  return (
    <details>
      <summary>Regions, calibration and η{set.length > 0 && <b>: {set.join('; ')}</b>}</summary>
      <SimpleGrid cols={3}>
        <Textarea
          {...textOf('regions')}
          label="Regions"
          description="One a line: a name, columns and rows"
          placeholder="dut:left=0-19,0-31"
        />
        <Group gap="xs">
          <Textarea
            {...textOf('calibrations')}
            flex={1}
            label="Calibrations"
            description="One plane a line: a file or numbers"
            placeholder="dut=gain=60,offset=800"
          />
          <BrowseButton
            size="xs"
            title="Choose a calibration"
            multiple={false}
            onChosen={([path]) => onChange({ ...draft, calibrations: [...calibrations, path].join('\n') })}
          />
        </Group>
        <Checkbox
          label={ETA_LABEL}
          description="As --eta: from these data, after any alignment"
          checked={draft.eta ?? false}
          onChange={({ target }) => onChange({ ...draft, eta: target.checked })}
        />
      </SimpleGrid>
    </details>
  );
}
