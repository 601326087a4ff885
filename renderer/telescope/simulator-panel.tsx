import { Button } from '@mantine/core';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { quantity } from '../../common/parameters/parameters.js';
import { DeclaredField, declaredValue } from '../components/declared-field.js';
import { Notice } from '../components/notice.js';
import { Panel } from '../components/panel.js';
import { api } from '../engine/api.js';
import { useKept } from '../engine/kept.js';
import { useStart } from '../start/use-start.js';

const DEFAULTS = { paceHz: 5000, durationS: 600 };
const PACE = quantity('Hz', 1, 1e6, 'Particles per second').default(DEFAULTS.paceHz);
const DURATION = quantity('s', 1, 86_400, 'How long the beam lasts').default(DEFAULTS.durationS);

export function SimulatorPanel(): ReactNode {
  const [texts, setTexts] = useKept('simulator', { pace: '5kHz', duration: '10min' });
  const { start, canStart, isStarting, problem } = useStart(() => {
    const paceHz = declaredValue(PACE, texts.pace) ?? DEFAULTS.paceHz;
    const durationS = declaredValue(DURATION, texts.duration) ?? DEFAULTS.durationS;
    return api.analysis.start.mutate({
      source: { kind: 'simulation', paceHz, particles: Math.round(paceHz * durationS) },
    });
  });
  return (
    <Panel
      title="Simulated beam"
      remark="A six-plane telescope and a device under test. The planes start out misaligned: watch the residuals fill off-centre, then press Align in the Alignment view."
    >
      <div className="field-row">
        <DeclaredField
          label="Beam rate"
          schema={PACE}
          value={texts.pace}
          onChange={(pace) => setTexts({ ...texts, pace })}
        />
        <DeclaredField
          label="Duration"
          schema={DURATION}
          value={texts.duration}
          onChange={(duration) => setTexts({ ...texts, duration })}
        />
        <Button size="xs" leftSection={<Play size="1rem" />} disabled={!canStart} loading={isStarting} onClick={start}>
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
