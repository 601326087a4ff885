import { useSessionStorage } from '@mantine/hooks';
import type { SetStateAction } from 'react';

/** State that outlives its view and a reload of this tab. It must be plain JSON. */
export function useKept<Value>(name: string, first: Value): [value: Value, set: (next: SetStateAction<Value>) => void] {
  const key = `beamdesk-${name}`;
  const [value, set] = useSessionStorage({ key, defaultValue: first, getInitialValueInEffect: false });
  // The stored value is the newest, also when an answer of the engine arrives after the view has been left.
  const stored = (): Value => (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null) ?? first;
  return [value, (next) => set(next instanceof Function ? next(stored()) : next)];
}
