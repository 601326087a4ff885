import { Button, Checkbox, Group, NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { z } from 'zod';
import { parameterText } from '../../common/parameters/parameter-text.js';
import { type TelescopeSettings, telescopeSettingsSchema } from '../../common/telescope/telescope.js';
import type { BackendChoice } from '../../common/runs/trigger.js';
import { DeclaredField, declaredValue } from '../components/declared-field.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { FIELD_LOOKS } from '../components/parameter-field.js';
import { optionsOf } from '../components/vocabulary.js';
import { BrowseButton } from './browse-button.js';
import { quantitiesOf, type ReleasedQuantities } from './stored-quantities.js';
import { type StartRequest, useStart } from './use-start.js';

interface Draft extends Pick<TelescopeSettings, 'finder' | 'fit'> {
  geometryPath: string;
  /** One path a line. */
  hitPaths: string;
  /** With their units. */
  momentum: string;
  timeWindow: string;
  align: boolean;
  backend: BackendChoice;
}

const { momentumGeV, timeWindowNs, finder, fit } = telescopeSettingsSchema.parse({});
const BLANK: Draft = {
  geometryPath: '',
  hitPaths: '',
  momentum: parameterText(momentumGeV, 'GeV'),
  timeWindow: parameterText(timeWindowNs, 'ns'),
  finder,
  fit,
  align: true,
  backend: 'auto',
};

const DECLARED = telescopeSettingsSchema.shape;

const CHOICES = {
  backend: { auto: 'Automatic', gpu: 'GPU', cpu: 'CPU' },
  finder: { road: 'Roads', exhaustive: 'Exhaustive' },
  fit: { 'broken-lines': 'Broken lines', straight: 'Straight line' },
} satisfies { [Key in 'backend' | 'finder' | 'fit']: Record<Draft[Key], string> };

function requestOf(draft: Draft): StartRequest {
  const hitPaths = draft.hitPaths.split('\n').map((line) => line.trim());
  return {
    source: { kind: 'files', geometryPath: draft.geometryPath.trim(), hitPaths: hitPaths.filter(Boolean) },
    settings: {
      momentumGeV: declaredValue(DECLARED.momentumGeV, draft.momentum),
      timeWindowNs: declaredValue(DECLARED.timeWindowNs, draft.timeWindow),
      finder: draft.finder,
      fit: draft.fit,
    },
    align: draft.align,
    backend: draft.backend,
  };
}

export function ReplayForm(): ReactNode {
  // Stored, so that neither an error, another view nor a reload loses what was typed.
  const [stored, setDraft] = useLocalStorage<Partial<Draft> & ReleasedQuantities>({
    key: 'beamdesk-replay',
    defaultValue: BLANK,
    getInitialValueInEffect: false,
  });
  const draft = { ...BLANK, ...quantitiesOf(stored), ...stored };
  const { start, canStart, isStarting, problem } = useStart(() => requestOf(draft));
  const edit = (change: Partial<Draft>): void => setDraft({ ...draft, ...change });

  const quantity = (key: 'momentum' | 'timeWindow', label: string, schema: z.ZodType): ReactNode => (
    <DeclaredField
      isInFull
      label={label}
      schema={schema}
      value={draft[key]}
      onChange={(text) => edit({ [key]: text })}
    />
  );
  const choice = (key: keyof typeof CHOICES, label: string, description?: string): ReactNode => (
    <NativeSelect
      {...FIELD_LOOKS}
      label={label}
      description={description}
      data={optionsOf(CHOICES[key])}
      value={draft[key]}
      onChange={(event) => edit({ [key]: event.target.value })}
    />
  );

  return (
    <Panel title="Replay files" remark="Paths are on the machine that runs the engine.">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          start();
        }}
      >
        <SimpleGrid cols={2}>
          <Group align="end" gap="xs" style={{ alignSelf: 'start' }}>
            <TextInput
              flex={1}
              label="Geometry file"
              description="In Corryvreckan's format, or a setup with its decoders"
              required
              spellCheck={false}
              value={draft.geometryPath}
              onChange={(event) => edit({ geometryPath: event.target.value })}
            />
            <BrowseButton
              title="Choose the geometry"
              multiple={false}
              onChosen={([path]) => edit({ geometryPath: path })}
            />
          </Group>
          <Group align="end" gap="xs">
            <Textarea
              flex={1}
              label="Hit files"
              description="CSV, HDF5 or EUDAQ2 .raw, one path a line; per-plane files in the geometry's order"
              required
              spellCheck={false}
              rows={4}
              resize="vertical"
              value={draft.hitPaths}
              onChange={(event) => edit({ hitPaths: event.target.value })}
            />
            <BrowseButton
              title="Choose hit files"
              multiple
              onChosen={(paths) => edit({ hitPaths: paths.join('\n') })}
            />
          </Group>
        </SimpleGrid>
        <SimpleGrid cols={3}>
          {quantity('momentum', 'Momentum', DECLARED.momentumGeV)}
          {quantity('timeWindow', 'Time window', DECLARED.timeWindowNs)}
          {choice('backend', 'Back end', 'Automatic takes a hardware GPU, else the CPU')}
          {choice('finder', 'Track finder', DECLARED.finder.unwrap().description)}
          {choice('fit', 'Track fit', DECLARED.fit.unwrap().description)}
        </SimpleGrid>
        <Group gap="xl">
          <Button type="submit" leftSection={<Play size="1rem" />} disabled={!canStart} loading={isStarting}>
            Start replay
          </Button>
          <Checkbox
            label="Mask hot pixels and align first"
            checked={draft.align}
            onChange={(event) => edit({ align: event.target.checked })}
          />
        </Group>
        {problem !== undefined && (
          <Notice tone="error" title="The replay did not start.">
            {problem}
          </Notice>
        )}
      </form>
    </Panel>
  );
}
