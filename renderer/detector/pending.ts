import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { numberIn, parameterText, problemIn } from '../../common/parameters/parameter-text.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { api } from '../engine/api.js';
import { live, useControl } from '../engine/live.js';
import { Store } from '../engine/store.js';

/** Pixels to mask (true) or to unmask, as one step of undo. */
export interface MaskStep {
  pixels: readonly number[];
  isMasked: boolean;
}

interface Pending {
  setupName: string | undefined;
  /** As typed, by path. */
  values: Partial<Record<string, string>>;
  /** By `plane/kind`. */
  maskSteps: Partial<Record<string, readonly MaskStep[]>>;
}

const STORAGE_KEY = 'beamdesk-unapplied';

/** What has been entered and not applied. It outlives the view and a reload, but not the setup that it was meant for. */
export const pending = new Store<Pending>({
  setupName: undefined,
  values: {},
  maskSteps: {},
  ...(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? '{}') as Partial<Pending>),
});

pending.subscribe(() => {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(pending.state));
  } catch {
    // A huge mask does not fit, and older entries must not come back in its place.
    sessionStorage.removeItem(STORAGE_KEY);
  }
});

live.subscribe(() => {
  const setupName = live.state.control?.setup.name;
  if (setupName === undefined || setupName === pending.state.setupName) return;
  pending.update({ setupName, values: {}, maskSteps: {} });
});

function isInForce(text: string, parameter: ParameterInfo): boolean {
  if (typeof parameter.value !== 'number') return text === parameterText(parameter.value, parameter.unit);
  return problemIn(text, parameter) === undefined && numberIn(text, parameter) === parameter.value;
}

/** An empty text, or the value in force, takes a change back. */
export function enter(parameters: readonly ParameterInfo[], text: string): void {
  const values = { ...pending.state.values };
  for (const parameter of parameters) {
    if (text === '' || isInForce(text, parameter)) delete values[parameter.path];
    else values[parameter.path] = text;
  }
  pending.update({ values });
}

/** Drops what was entered for a plane or device that has since been removed. */
export function keepOnly(parameters: readonly ParameterInfo[]): void {
  const owners = new Set(parameters.map(({ path }) => path.split('.')[0]));
  const kept = <Value>(entries: Partial<Record<string, Value>>): Partial<Record<string, Value>> =>
    Object.fromEntries(Object.entries(entries).filter(([key]) => owners.has(key.split(/[./]/)[0])));
  pending.update({ values: kept(pending.state.values), maskSteps: kept(pending.state.maskSteps) });
}

export function useParameters(): ParameterInfo[] | undefined {
  const version = useControl(({ setup }) => setup.version);
  return useQuery({
    queryKey: ['parameters', version],
    queryFn: () => api.parameters.list.query(),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 10_000,
  }).data;
}
