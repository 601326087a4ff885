import { Button } from '@mantine/core';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { formatRate } from '../format.js';
import { useStart } from './use-start.js';

const PACE_HZ = 5000;
const DURATION_MIN = 10;

export function SimulatorPanel(): ReactNode {
  const { start, canStart, isStarting, problem } = useStart();
  const source = { kind: 'simulation', paceHz: PACE_HZ, particles: PACE_HZ * 60 * DURATION_MIN } as const;
  return (
    <Panel
      title="Simulated beam"
      remark={`A six-plane telescope and a device under test, in a beam of ${formatRate(PACE_HZ)} for ${DURATION_MIN} minutes. The planes start out misaligned: watch the residuals fill off-centre, then press Align in the Alignment view.`}
    >
      <div className="controls">
        <Button
          leftSection={<Play size="1rem" />}
          disabled={!canStart}
          loading={isStarting}
          onClick={() => start({ source })}
        >
          Start simulator
        </Button>
        {problem !== undefined && (
          <Notice tone="error" title="The simulator did not start.">
            {problem}
          </Notice>
        )}
      </div>
    </Panel>
  );
}
