import { ActionIcon } from '@mantine/core';
import { Check, Volume2, VolumeX } from 'lucide-react';
import type { ReactNode } from 'react';
import { needsAttention } from '../../common/alarms/alarms.js';
import { setSound, sound } from '../alarms/sound.js';
import { useAcknowledge } from '../alarms/use-acknowledge.js';
import { useControl, useIsWatcher } from '../engine/live.js';
import { useStore } from '../engine/store.js';

/** Beside the alarm line: acknowledges what it shows, and switches the sound. */
export function AlarmTools(): ReactNode {
  const worstId = useControl(({ alarms, atMs }) => alarms.find((alarm) => needsAttention(alarm, atMs))?.id);
  const isWatcher = useIsWatcher();
  const acknowledge = useAcknowledge();
  const { isOn, isBlocked } = useStore(sound, (state) => state);
  const isAudible = isOn && !isBlocked;
  const soundText = isAudible ? 'Alarms sound' : isOn ? 'Silent until you click in this page' : 'Alarms are silent';
  return (
    <div className="alarm-tools">
      <ActionIcon
        variant="default"
        aria-label="Acknowledge this alarm"
        title="Acknowledge this alarm"
        disabled={worstId === undefined || isWatcher}
        onClick={() => acknowledge.run([worstId!])}
      >
        <Check />
      </ActionIcon>
      <ActionIcon
        variant="default"
        aria-label="Alarm sound"
        aria-pressed={isAudible}
        title={soundText}
        onClick={() => setSound(!isAudible)}
      >
        {isAudible ? <Volume2 /> : <VolumeX color="var(--warning)" />}
      </ActionIcon>
    </div>
  );
}
