import { NativeSelect } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Plane } from '../../../common/geometry/geometry.js';
import { DeclaredPlots } from '../../components/declared-plots.js';
import { ShownPage } from '../../components/shown-page.js';
import type { Shown } from '../../engine/shown.js';
import { NoTracksNotice } from '../no-tracks-notice.js';
import { geometryShown, isTrackless } from '../shown.js';
import { AnalysisAlignment } from './analysis-alignment.js';
import { RunAlignment } from './run-alignment.js';

export function AlignmentView(): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const planesOf = (shown: Shown): Plane[] => geometryShown(shown)?.planes ?? [];
  const planeOf = (planes: Plane[]): string | undefined =>
    (planes.find(({ name }) => name === chosen) ?? planes.find(({ isDut }) => isDut) ?? planes.at(-1))?.name;

  const planeSelect = (shown: Shown): ReactNode =>
    !isTrackless(shown) && (
      <NativeSelect
        aria-label="Plane"
        size="xs"
        w="12rem"
        data={planesOf(shown).map(({ name }) => ({ value: name, label: `Residuals of ${name}` }))}
        value={planeOf(planesOf(shown)) ?? ''}
        onChange={(event) => setChosen(event.target.value)}
      />
    );
  const body = (shown: Shown): ReactNode => {
    if (isTrackless(shown)) return <NoTracksNotice title="Alignment needs tracks." />;
    const plane = planeOf(planesOf(shown));
    const residuals = (
      <div className="plot-row">
        <DeclaredPlots
          shown={shown}
          specs={shown.specs.filter((spec) => spec.plane === plane && /^residual-(x|y|x-vs-y)$/.test(spec.kind))}
        />
      </div>
    );
    return shown.analysis ? (
      <AnalysisAlignment analysis={shown.analysis} residuals={residuals} />
    ) : (
      <RunAlignment shown={shown} residuals={residuals} />
    );
  };
  return (
    <ShownPage title="Alignment" tools={planeSelect}>
      {body}
    </ShownPage>
  );
}
