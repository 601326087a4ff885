import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../engine/api.js';
import { VIEWS } from '../views.js';
import { hrefTo, navigate, useRoute } from './route.js';

export function SideNavigation({ activeId }: { activeId: string }): ReactNode {
  // The links carry the rest of the route.
  useRoute();
  const isDark = useComputedColorScheme('dark', { getInitialValueInEffect: false }) === 'dark';
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const { data: engine } = useQuery({ queryKey: ['engine'], queryFn: () => api.engine.info.query() });
  useHotkeys(VIEWS.slice(0, 9).map(({ id }, index) => [String(index + 1), () => navigate({ view: id })]));

  return (
    <nav className="side-navigation" aria-label="Views">
      {VIEWS.map(({ id, title, Icon }, index) => (
        <a key={id} href={hrefTo({ view: id })} aria-current={id === activeId ? 'page' : undefined}>
          <Icon />
          {title}
          {index < 9 && <kbd aria-hidden>{index + 1}</kbd>}
        </a>
      ))}
      <button onClick={toggleColorScheme}>
        {isDark ? <Sun /> : <Moon />}
        {isDark ? 'Light theme' : 'Dark theme'}
      </button>
      <p title={engine && `Campaign folder: ${engine.campaignFolder}`}>Beamdesk {engine?.softwareVersion}</p>
    </nav>
  );
}
