import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../engine/api.js';
import { useIsWatcher } from '../engine/live.js';
import { VIEW_GROUPS } from '../engine/pipeline-entry.js';
import { useShowsProbedDut } from '../engine/shown.js';
import { isOfPipeline, VIEWS } from '../views.js';
import { useOfferedViews } from './offered-views.js';
import { OperatorButton } from './operator-button.js';
import { hrefTo, navigate } from '../engine/route.js';

export function SideNavigation({ activeId }: { activeId: string }): ReactNode {
  const isWatcher = useIsWatcher();
  const hasDut = useShowsProbedDut();
  const offered = useOfferedViews().filter(({ needsDut }) => hasDut || !needsDut);
  const views = VIEWS.filter((view) => offered.includes(view) || (view.id === activeId && isOfPipeline(view)));
  const isDark = useComputedColorScheme('dark', { getInitialValueInEffect: false }) === 'dark';
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const { data: engine } = useQuery({ queryKey: ['engine'], queryFn: () => api.engine.info.query() });
  useHotkeys(views.flatMap(({ id, key }) => (key ? [[key, () => navigate({ view: id })]] : [])));

  return (
    <nav className="side-navigation" aria-label="Views">
      {VIEW_GROUPS.map((group) => (
        <div key={group} role="group" aria-label={group}>
          <p aria-hidden>{group}</p>
          {views
            .filter((view) => view.group === group)
            .map(({ id, title, key, Icon }) => (
              <a
                key={id}
                href={hrefTo({ view: id })}
                aria-current={id === activeId ? 'page' : undefined}
                aria-keyshortcuts={key}
              >
                <Icon />
                {title}
                <kbd aria-hidden>{key}</kbd>
              </a>
            ))}
        </div>
      ))}
      <footer>
        {!isWatcher && <OperatorButton />}
        <button onClick={toggleColorScheme}>
          {isDark ? <Sun /> : <Moon />}
          {isDark ? 'Light theme' : 'Dark theme'}
        </button>
        <p title={engine && `Campaign folder: ${engine.campaignFolder}`}>Beamdesk {engine?.softwareVersion}</p>
      </footer>
    </nav>
  );
}
