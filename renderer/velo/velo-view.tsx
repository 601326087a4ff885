import type { ReactNode } from 'react';
import type { RunFigure } from '../../common/runs/figures.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { EmptyState } from '../components/empty-state.js';
import { ShownPage } from '../components/shown-page.js';
import { useTabs } from '../components/tabs.js';
import type { Shown } from '../engine/shown.js';
import { formatCount } from '../format.js';
import { EventDisplay } from './event-display.js';
import './velo.css';

const TABS = ['Events', 'Tracks', 'Vertices', 'Validation'] as const;
type Tab = (typeof TABS)[number];

function figureText({ value, unit }: RunFigure): string {
  if (value === null) return 'no data';
  if (unit === '%') return `${value.toFixed(2)} %`;
  return Number.isInteger(value) ? formatCount(value) : value.toFixed(1);
}

function Figures({ figures }: { figures: RunFigure[] }): ReactNode {
  return (
    <dl className="velo-figures">
      {figures.map((figure) => (
        <div key={figure.id} className="panel" data-figure={figure.id}>
          <dt>{figure.title}</dt>
          <dd>{figureText(figure)}</dd>
          {figure.interval && <dd className="remark">{figure.interval.map((end) => end.toFixed(2)).join(' to ')} %</dd>}
        </div>
      ))}
    </dl>
  );
}

function Velo({ shown, tab }: { shown: Shown; tab: Tab }): ReactNode {
  if (shown.specs.length === 0) return <EmptyState title="No events yet" />;
  const specs = shown.specs.filter(({ group }) => group === tab);
  if (specs.length === 0) return <EmptyState title="Validation needs simulated events with their truth" />;
  const isValidation = tab === 'Validation';
  return (
    <>
      <Figures figures={shown.figures.filter(({ id }) => id.startsWith('validation.') === isValidation)} />
      {tab === 'Events' && <EventDisplay shown={shown} />}
      {isValidation && (
        <p className="remark">
          Against simulation truth, on the events validated. A track matches a particle that made over 70 % of its hits;
          a ghost matches none. Electrons are left out. Intervals are 68.3 %.
        </p>
      )}
      <div className="plot-grid">
        <DeclaredPlots shown={shown} specs={specs} />
      </div>
    </>
  );
}

export function VeloView(): ReactNode {
  const [tab, tabSwitch] = useTabs('VELO plots', TABS);
  return (
    <ShownPage title="VELO" tools={() => tabSwitch}>
      {(shown) => <Velo shown={shown} tab={tab} />}
    </ShownPage>
  );
}
