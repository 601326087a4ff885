import { Crosshair } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { AlignmentScope } from '../../../common/planes/alignment.js';
import { ActionButton } from '../../components/action-button.js';
import { Notice } from '../../components/notice.js';
import { useAction } from '../../engine/action.js';
import { api } from '../../engine/api.js';
import { useControl } from '../../engine/live.js';
import { usePolled } from '../../engine/polled.js';
import type { Shown } from '../../engine/shown.js';
import { useChoice } from './choice.js';
import { Drift } from './drift.js';
import { useEtaChoice } from './eta-choice.js';
import { ALIGNMENT_METHODS } from './methods.js';
import { FitDetails, Outcome } from './outcome.js';
import { VersionTable } from './version-table.js';

const PERIOD_MS = 500;
const SCOPES: Record<AlignmentScope, string> = {
  all: 'All planes',
  telescope: 'Telescope only',
  dut: 'DUT, telescope frozen',
};
const SAMPLES = { end: 'End of the run', 'last-60': 'Last 60 s only', 'last-10': 'Last 10 s only' };
const LAST_S = { end: undefined, 'last-60': 60, 'last-10': 10 };

/** Fits to a run, live or stored, which become the open setup's constants only when they are accepted. */
export function RunAlignment({ shown, residuals }: { shown: Shown; residuals: ReactNode }): ReactNode {
  const setupName = useControl(({ setup }) => setup.name);
  const { data: status, refetch } = usePolled(['alignment-status'], () => api.alignment.status.query(), PERIOD_MS);
  const { data: versions = [], isPlaceholderData } = usePolled(
    ['alignments', setupName, status?.latest],
    () => api.setups.alignments.query(),
    false,
  );
  const [method, methodSelect] = useChoice('Alignment method', ALIGNMENT_METHODS);
  const [eta, etaSelect] = useEtaChoice();
  const [scope, scopeSelect] = useChoice('Planes to move', SCOPES);
  const [sample, sampleSelect] = useChoice('Data to use', SAMPLES);
  const [picked, setPicked] = useState<number>();
  const { fitting = null, inUse = null } = status ?? {};
  // The view opens on the fit in use, and turns to a new one only if that is made while it is open.
  const [latestSeen, setLatestSeen] = useState(status?.latest);
  if (status && status.latest !== latestSeen) {
    setLatestSeen(status.latest);
    if (latestSeen !== undefined) setPicked(status.latest ?? undefined);
  }

  const refresh = { onSuccess: () => refetch() };
  const start = useAction(
    'Align',
    () => api.alignment.start.mutate({ run: shown.number ?? undefined, method, scope, eta, lastS: LAST_S[sample] }),
    refresh,
  );
  const cancel = useAction('Cancel', () => api.alignment.cancel.mutate(), refresh);
  const accept = useAction(
    'Accept',
    (version: number, force) => api.alignment.accept.mutate({ version, force }),
    refresh,
  );
  const undo = useAction(
    'Undo',
    (_: void, force) => api.alignment.undo.mutate({ force }).then(() => setPicked(undefined)),
    refresh,
  );

  const wanted = versions.find(({ version }) => version === (picked ?? inUse));
  const chosen = fitting || !status ? undefined : (wanted ?? versions.at(0));
  const report = fitting?.report ?? chosen?.report;
  const isOfOtherSetup = shown.record !== null && shown.record.setupName !== setupName;
  const isBusy = start.isPending || accept.isPending || undo.isPending || isPlaceholderData;
  const canAccept = chosen?.report.status === 'converged' && chosen.version !== inUse && !isBusy;
  const inForce = shown.isFilling ? 'is in use' : 'is in use. A run that has ended keeps the plots that it had';
  const standing = chosen?.version === inUse ? inForce : 'is not in use: compare its constants below, then accept it';
  const newest = versions.at(0);
  const isOutdated = chosen?.version === inUse && newest !== chosen && newest?.report.status === 'converged';
  const newer = isOutdated ? ` Version ${newest.version}, under Versions below, is newer.` : '';
  return (
    <>
      <div className="controls">
        <ActionButton
          w="7rem"
          leftSection={<Crosshair size="1rem" />}
          disabled={fitting !== null || isBusy || isOfOtherSetup}
          onClick={() => start.run()}
        >
          Align
        </ActionButton>
        {scopeSelect}
        {sampleSelect}
        {methodSelect}
        {etaSelect}
        <ActionButton variant="default" disabled={fitting === null} onClick={() => cancel.run()}>
          Cancel
        </ActionButton>
        <ActionButton ml="auto" color="teal.9" disabled={!canAccept} onClick={() => accept.run(chosen!.version)}>
          Accept
        </ActionButton>
        <ActionButton
          variant="default"
          title="Goes back to the constants that the one in use replaced"
          disabled={inUse === null || isBusy}
          onClick={() => undo.run()}
        >
          Undo
        </ActionButton>
      </div>
      {isOfOtherSetup ? (
        <Notice tone="warning" title={`This run was taken with ${shown.record?.setupName}, and ${setupName} is open.`}>
          Open that setup to align it, or re-analyse the run with alignment.
        </Notice>
      ) : report ? (
        <Outcome report={report} sequel={`Version ${chosen?.version}, from run ${chosen?.run}, ${standing}.${newer}`} />
      ) : (
        <Notice tone="neutral" title="No alignment yet.">
          A fit runs beside the data taking, and changes nothing until you accept it.
        </Notice>
      )}
      {residuals}
      {report && <FitDetails report={report} />}
      {versions.length > 0 && (
        <VersionTable versions={versions} inUse={inUse} chosen={chosen?.version} onChoose={setPicked} />
      )}
      <Drift shown={shown} />
    </>
  );
}
