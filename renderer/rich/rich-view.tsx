import type { ReactNode } from 'react';
import { RICH_KEY_PLOTS } from '../../common/rich/key-plots.js';
import type { RichLiveSettings } from '../../common/rich/rich-live.js';
import { DeclaredPlots } from '../components/declared-plots.js';
import { NoResults } from '../components/no-results.js';
import { ShownPage } from '../components/shown-page.js';
import type { Shown } from '../engine/shown.js';
import { FlagTable, LatencyTable } from './decision-tables.js';
import './rich.css';
import { RingDisplay } from './ring-display.js';

function Rings({ shown }: { shown: Shown }): ReactNode {
  const { runSetup, acquisition, figures, trigger, specs } = shown;
  if (figures.length === 0) return <NoResults shown={shown} />;
  const settings = runSetup?.pipeline.settings as RichLiveSettings | undefined;
  return (
    <>
      <div className="columns">
        <RingDisplay shown={shown} />
        <FlagTable figures={figures} elapsedS={acquisition?.elapsedS ?? null} />
      </div>
      {acquisition && trigger && <LatencyTable trigger={trigger} settings={settings} shown={shown} />}
      <div className="plot-row">
        <DeclaredPlots shown={shown} specs={RICH_KEY_PLOTS.flatMap((id) => specs.filter((spec) => spec.id === id))} />
      </div>
    </>
  );
}

export function RichView(): ReactNode {
  return <ShownPage title="Rings">{(shown) => <Rings shown={shown} />}</ShownPage>;
}
