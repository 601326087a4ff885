import { needsAttention } from '../../common/alarms/alarms.js';
import { live, type LiveState } from '../engine/live.js';
import { Store } from '../engine/store.js';

const STORAGE_KEY = 'beamdesk-sound';
const BEEP_S = 0.16;
const SIGNALS = {
  error: { pitchesHz: [880, 660, 880, 660], periodMs: 4000 },
  warning: { pitchesHz: [520, 520], periodMs: 30_000 },
};
type Signal = keyof typeof SIGNALS;

/** `isBlocked`: a browser plays nothing until the user has clicked or typed in the page. */
export const sound = new Store({ isOn: localStorage.getItem(STORAGE_KEY) !== 'off', isBlocked: false });

let audio: AudioContext | undefined;

export function play(signal: Signal): void {
  const context = (audio ??= new AudioContext());
  void context.resume();
  SIGNALS[signal].pitchesHz.forEach((frequency, index) => {
    const startS = context.currentTime + 1.4 * BEEP_S * index;
    const tone = new OscillatorNode(context, { type: 'triangle', frequency });
    tone.connect(new GainNode(context, { gain: 0.4 })).connect(context.destination);
    tone.start(startS);
    tone.stop(startS + BEEP_S);
  });
}

export function setSound(isOn: boolean): void {
  localStorage.setItem(STORAGE_KEY, isOn ? 'on' : 'off');
  sound.update({ isOn });
  if (isOn) play('warning');
}

/** A run that can no longer be watched is as bad as an error. */
function causeIn({ connection, control }: LiveState): { id: number; severity: Signal } | undefined {
  if (connection === 'lost') return control?.run?.isActive ? { id: 0, severity: 'error' } : undefined;
  const open = control?.alarms.filter((alarm) => needsAttention(alarm, control.atMs) && alarm.clearedAtMs === null);
  return open?.[0];
}

/** Sounds for as long as an alarm holds unacknowledged. It follows the snapshots, as timers slow down in a hidden tab. */
export function soundAlarms(): void {
  let last = { id: -1, atMs: -Infinity };
  live.subscribe(() => {
    const isBlocked = !navigator.userActivation.hasBeenActive && window.beamdeskShell === undefined;
    if (isBlocked !== sound.state.isBlocked) sound.update({ isBlocked });
    const cause = causeIn(live.state);
    if (!cause || !sound.state.isOn || isBlocked) return;
    const periodMs = SIGNALS[cause.id === last.id ? cause.severity : 'error'].periodMs;
    if (performance.now() - last.atMs < periodMs) return;
    last = { id: cause.id, atMs: performance.now() };
    play(cause.severity);
  });
}
