import { SegmentedControl } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import type { ReactNode } from 'react';

/** A choice among a view's parts, which the window remembers. Returns it, and the switch to draw. */
export function useTabs<Tab extends string>(name: string, tabs: readonly Tab[]): [Tab, ReactNode] {
  const [stored, setTab] = useSessionStorage<string>({
    key: `beamdesk-${name}`,
    defaultValue: tabs[0],
    getInitialValueInEffect: false,
  });
  const tab = tabs.find((known) => known === stored) ?? tabs[0];
  return [
    tab,
    <SegmentedControl
      aria-label={name}
      size="xs"
      color="blue"
      data={[...tabs] as string[]}
      value={tab}
      onChange={setTab}
    />,
  ];
}
