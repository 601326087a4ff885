import { Button, Group, TextInput } from '@mantine/core';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { useKept } from '../engine/kept.js';
import { BrowseButton } from '../start/browse-button.js';
import { useStart } from '../start/use-start.js';

export function RawFilePanel(): ReactNode {
  const [path, setPath] = useKept('raw-file', '');
  const { start, canStart, isStarting, problem } = useStart(() => ({ source: { kind: 'run', rawPath: path.trim() } }));
  return (
    <Panel
      title="Replay a run of another campaign"
      remark="A Beamdesk raw file brings its own geometry, masks and cuts."
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          start();
        }}
      >
        <Group align="end" gap="xs">
          <TextInput
            flex={1}
            label="Raw file"
            required
            spellCheck={false}
            value={path}
            onChange={(event) => setPath(event.target.value)}
          />
          <BrowseButton title="Choose a run" multiple={false} onChosen={([chosen]) => setPath(chosen)} />
          <Button type="submit" leftSection={<Play size="1rem" />} disabled={!canStart} loading={isStarting}>
            Replay run
          </Button>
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
