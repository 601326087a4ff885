import type { DeviceStatus } from '../../../common/devices/devices.js';
import { isReadout, planesOf } from '../../../common/devices/reading-roles.js';
import type { Finding } from '../../pipelines/watch/finding.js';

/** How to say that a condition of one chip holds for all, which is one fault of the board or of their supply. */
const OF_ALL_PLANES: Record<string, string | undefined> = {
  'link-unlocked': "No plane's link is locked.",
  'settings-lost': 'No plane holds its settings, although they were written again.',
  'settings-restored': 'All planes had lost settings, as after a power cut. They are restored, with masks and trims.',
};

function reported(device: DeviceStatus, sources: string[]): Finding[] {
  const { name, conditions } = device;
  const planes = planesOf(device);
  return conditions.flatMap((condition): Finding | [] => {
    const { code, subject = name } = condition;
    if (code.endsWith('-trip')) return { ...condition, subject, affects: planes };
    if (code === 'readout-stopped') return { ...condition, subject, affects: [...planes, ...sources] };
    const [what, alike] = [OF_ALL_PLANES[code], conditions.filter((other) => other.code === code)];
    if (!what || alike.length < Math.max(2, planes.length)) return { ...condition, subject };
    return condition === alike[0] ? { ...condition, subject: name, affects: planes, what } : [];
  });
}

function lostLink(device: DeviceStatus, sources: string[]): Finding[] {
  const { name, isConnected, linkError } = device;
  // A device that has neither answered nor failed yet is still being connected.
  if (isConnected || linkError === null) return [];
  const affects = isReadout(device) ? sources : sources.filter((source) => source === name);
  const loss = affects.length > 0 ? ' Data that it sends meanwhile may be lost, which makes the run incomplete.' : '';
  return [
    {
      code: 'link-lost',
      subject: name,
      affects,
      severity: 'error',
      what: `Device ${name} does not answer (${linkError}).`,
      remedy: `Check its power, its cable and its address in the setup. It reconnects by itself.${loss}`,
    },
  ];
}

/** `sources` are those of the run being taken, if there is one. */
export function deviceFindings(devices: DeviceStatus[], sources: string[]): Finding[] {
  return devices.flatMap((device) => [...reported(device, sources), ...lostLink(device, sources)]);
}
