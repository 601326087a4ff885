import type { AlarmCondition, ControlledValue, DeviceStatus, Reading } from '../../../common/devices/devices.js';
import { SILENCE_MS } from './control-server.js';
import type { RemoteComponent } from './remote-component.js';

const MAX_TAGS = 16;
const RATE_WINDOW_MS = 1000;

export interface ComponentRole {
  /** False for a producer that the setup does not name. */
  isDriven: boolean;
  /** It should be running. */
  isInRun: boolean;
  /** Its events are the triggers. */
  isTriggerUnit: boolean;
  values: ControlledValue[];
}

const rates = new WeakMap<RemoteComponent, { atMs: number; events: number; rateHz: number | null }>();

function rateOf(component: RemoteComponent): number | null {
  const { events, heardAtMs: atMs } = component;
  if (events === null || atMs === null) return null;
  const last = rates.get(component);
  if (last && events >= last.events && atMs - last.atMs < RATE_WINDOW_MS) return last.rateHz;
  const rateHz = last && events >= last.events ? (1000 * (events - last.events)) / (atMs - last.atMs) : null;
  rates.set(component, { atMs, events, rateHz });
  return rateHz;
}

function readingsOf(component: RemoteComponent, { isTriggerUnit }: ComponentRole): Reading[] {
  const { name } = component.peer;
  const tags = Object.entries(component.status.tags)
    .filter(([key, text]) => key !== 'EventN' && text.trim() !== '' && Number.isFinite(Number(text)))
    .slice(0, MAX_TAGS)
    .map(([key, text]) => ({
      path: `${name}.${key.slice(0, 40)}`,
      title: `${name} ${key.slice(0, 40)}`,
      unit: '',
      value: Number(text),
    }));
  const rate: Reading = {
    path: `${name}.event_rate`,
    title: `${name} event rate`,
    unit: 'Hz',
    value: rateOf(component),
  };
  return [
    { path: `${name}.events`, title: `${name} events`, unit: '', value: component.events },
    isTriggerUnit ? { ...rate, role: 'coincidence-rate' } : rate,
    ...tags,
  ];
}

function conditionOf(component: RemoteComponent, { isDriven, isInRun }: ComponentRole): AlarmCondition | undefined {
  const { section, state } = component;
  if (!isDriven) {
    const remedy = 'To take its data, give it a section in the .conf file, and add it to components if those are set.';
    return { code: 'unexpected-producer', severity: 'warning', what: `${section} is not part of the setup.`, remedy };
  }
  if (state === 'error') {
    const remedy = 'Read its messages in the log and in its terminal. Stop the run; the next one resets it.';
    return { code: 'component-error', severity: 'error', what: `${section} reports: ${component.trouble}.`, remedy };
  }
  if (!isInRun || state === 'running') return undefined;
  const what = `${section} is ${state}, and takes no part in this run.`;
  return { code: 'component-idle', severity: 'error', what, remedy: 'Stop and start again; it joins the next run.' };
}

export function componentStatus(component: RemoteComponent, role: ComponentRole): DeviceStatus {
  const { peer, state, connection, askedAtMs, heardAtMs } = component;
  const isSilent = Date.now() - (askedAtMs ?? Infinity) > SILENCE_MS;
  const condition = conditionOf(component, role);
  return {
    name: peer.name || peer.type,
    kind: kindOf(peer.type),
    identity: `${peer.type} at ${connection.remoteHost}`,
    state,
    isConnected: !isSilent,
    linkError: isSilent ? `it has given no status for ${SILENCE_MS / 1000} s` : null,
    polledAtMs: heardAtMs,
    values: role.values,
    readings: readingsOf(component, role),
    conditions: condition ? [condition] : [],
    objections: [],
  };
}

/** `linkError` is null while it is too early to complain. */
export function absentStatus(name: string, type: string, linkError: string | null): DeviceStatus {
  const nothing = { identity: null, polledAtMs: null, values: [], readings: [], conditions: [], objections: [] };
  return { name, kind: kindOf(type), isConnected: false, linkError, ...nothing };
}

const kindOf = (type: string): string => `eudaq${type.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
