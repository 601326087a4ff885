import { SegmentedControl } from '@mantine/core';
import type { ReactNode } from 'react';
import type { PlaneSummary } from '../../../common/planes/summary.js';
import { EmptyState } from '../../components/empty-state.js';
import { NoResults } from '../../components/no-results.js';
import { ShownPage } from '../../components/shown-page.js';
import { useKept } from '../../engine/kept.js';
import { usePipelineInfo } from '../../engine/pipeline-info.js';
import type { Shown } from '../../engine/shown.js';
import { ExportMenu, exportsOf } from '../../runs/export-menu.js';
import { ReportButton } from '../../runs/report-button.js';
import { NoTracksNotice } from '../no-tracks-notice.js';
import { geometryShown, isTrackless, isUnaligned } from '../shown.js';
import { DutConditions, DutWarnings, OlderRecord } from './dut-notices.js';
import { DutPlots } from './dut-plots.js';
import { KeyTiles, RegionTable, WHOLE_DUT } from './key-tiles.js';
import './dut.css';

function DutExports({ shown: { kind, source, number, isFilling, pipeline } }: { shown: Shown }): ReactNode {
  const stored = kind === 'live' ? `run/${number}` : source;
  const choices = exportsOf(stored, usePipelineInfo(pipeline), []);
  return (
    <div className="controls dut-exports">
      {isFilling && (
        <p className="remark">Exports follow once the {kind === 'analysis' ? 'analysis' : 'run'} has ended.</p>
      )}
      <ExportMenu
        label="Table of tracks"
        choices={choices.filter(({ what }) => what.startsWith('dut'))}
        disabled={isFilling}
      />
      <ReportButton source={stored} disabled={isFilling} />
    </div>
  );
}

interface ChoiceProps {
  label: string;
  names: string[];
  value: string;
  onChange: (name: string) => void;
}

function Choice({ label, names, ...choice }: ChoiceProps): ReactNode {
  return (
    <div className="dut-choice">
      <span className="remark">{label}</span>
      {names.length > 1 ? (
        <SegmentedControl aria-label={label} size="xs" color="blue" data={names} {...choice} />
      ) : (
        <b>{names[0]}</b>
      )}
    </div>
  );
}

function DutResults({ shown, duts }: { shown: Shown; duts: PlaneSummary[] }): ReactNode {
  const [wanted, setWanted] = useKept('dut', { plane: '', region: '' });
  const plane = duts.find(({ name }) => name === wanted.plane) ?? duts[0];
  const { name, dut } = plane;
  if (!dut) return <OlderRecord shown={shown} plane={name} />;
  const region = dut.regions.find((one) => one.name === wanted.region);
  const wholeRun =
    shown.clearedAtMs === null ? undefined : shown.acquisition?.summary?.planes.find((one) => one.name === name)?.dut;
  return (
    <>
      <div className="controls">
        <Choice
          label="Plane"
          names={duts.map((one) => one.name)}
          value={name}
          onChange={(chosen) => setWanted({ ...wanted, plane: chosen })}
        />
        <Choice
          label="Region"
          names={[WHOLE_DUT, ...dut.regions.map((one) => one.name)]}
          value={region?.name ?? WHOLE_DUT}
          onChange={(chosen) => setWanted({ plane: name, region: chosen })}
        />
        <DutExports shown={shown} />
      </div>
      <DutWarnings shown={shown} dut={dut} />
      <KeyTiles dut={dut} results={region ?? dut} wholeRun={wholeRun} isUnaligned={isUnaligned(shown)} />
      <DutConditions shown={shown} plane={plane} dut={dut} />
      {dut.regions.length > 0 && <RegionTable dut={dut} isUnaligned={isUnaligned(shown)} />}
      <DutPlots shown={shown} plane={name} region={region?.name} dut={dut} />
    </>
  );
}

function body(shown: Shown): ReactNode {
  if (isTrackless(shown)) return <NoTracksNotice title="A DUT is measured with tracks." />;
  if (geometryShown(shown)?.planes.some(({ isDut }) => isDut) === false) {
    return (
      <EmptyState title="No plane is a device under test">
        <p>Give a plane the role &quot;dut&quot; in the setup or in the geometry file.</p>
      </EmptyState>
    );
  }
  if (shown.number === null) return <EmptyState title="The results appear once a run is taken" />;
  const duts = shown.summary?.planes.filter(({ isDut }) => isDut) ?? [];
  if (duts.length === 0) return <NoResults shown={shown} awaited="tracks" />;
  return <DutResults shown={shown} duts={duts} />;
}

export function DutView(): ReactNode {
  return <ShownPage title="DUT">{body}</ShownPage>;
}
