import { Crosshair } from 'lucide-react';
import type { ReactNode } from 'react';
import { ActionButton } from '../../components/action-button.js';
import { Notice } from '../../components/notice.js';
import { useAction } from '../../engine/action.js';
import { api } from '../../engine/api.js';
import { type Analysis, isRunning, sourceOf, useLive } from '../../engine/live.js';
import { navigate } from '../../engine/route.js';
import { useChoice } from './choice.js';
import { useEtaChoice } from './eta-choice.js';
import { ALIGNMENT_METHODS } from './methods.js';
import { FitDetails, Outcome } from './outcome.js';

/** An analysis takes its new constants at once: they are its own, and no setup's. */
export function AnalysisAlignment({ analysis, residuals }: { analysis: Analysis; residuals: ReactNode }): ReactNode {
  const { snapshot } = analysis;
  const report = snapshot.alignment;
  const [method, methodSelect] = useChoice('Alignment method', ALIGNMENT_METHODS);
  const [eta, etaSelect] = useEtaChoice();
  const isCurrent = useLive(({ current }) => current?.id === analysis.id);
  const isAvailable = useLive(({ current }) => isCurrent || !isRunning(current));
  const align = useAction('Align', () => api.analysis.align.mutate({ id: analysis.id, method, eta }), {
    onSuccess: ({ id }) => navigate({ source: sourceOf(id) }),
  });
  return (
    <>
      <div className="controls">
        <ActionButton
          leftSection={<Crosshair size="1rem" />}
          disabled={!isAvailable}
          loading={align.isPending || snapshot.phase === 'aligning'}
          onClick={() => align.run()}
        >
          Align
        </ActionButton>
        {methodSelect}
        {etaSelect}
        <p className="remark">
          {isCurrent && isRunning(analysis)
            ? 'If it converges, the analysis starts again with the new constants and the plots are cleared.'
            : 'Repeats this analysis with alignment, as a new one. This result is kept.'}
        </p>
      </div>
      {report ? (
        <Outcome report={report} sequel="The plots show the new constants." />
      ) : (
        <Notice tone="neutral" title="Not aligned.">
          The geometry is used as given.
        </Notice>
      )}
      {residuals}
      {report && <FitDetails report={report} />}
    </>
  );
}
