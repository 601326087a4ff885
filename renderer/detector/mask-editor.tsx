import { Button, SegmentedControl, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { type ReactNode, useMemo, useState } from 'react';
import { MASK_KINDS, type MaskKind, MAX_MASK_EDIT_PIXELS } from '../../common/setup/editing.js';
import type { PlaneSetup, Setup } from '../../common/setup/setup.js';
import { ActionButton } from '../components/action-button.js';
import { lengthProblem, MAX_REASON_CHARACTERS } from '../components/length-problem.js';
import { Notice } from '../components/notice.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { useKept } from '../engine/kept.js';
import { useStore } from '../engine/store.js';
import { capitalised, formatCount, formatPercent } from '../format.js';
import type { PixelBlock } from '../plots/picking.js';
import { MaskMap, maskOf } from './mask-map.js';
import { outcomeOf, pixelsIn } from './mask-steps.js';
import { HotPixels, MaskHistory, PixelEntry, refreshMaskHistory } from './mask-tools.js';
import { type MaskStep, pending } from './pending.js';

const MEANINGS: Record<MaskKind, string> = {
  chip: 'Switched off on the chip: their hits are gone for good.',
  analysis: 'Still recorded, but not reconstructed: a replay can use them again.',
};

function PlaneMask({ plane, kind }: { plane: PlaneSetup; kind: MaskKind }): ReactNode {
  const { name, columns, rows } = plane.geometry;
  const key = `${name}/${kind}`;
  const steps = useStore(pending, ({ maskSteps }) => maskSteps[key]);
  const [tool, setTool] = useState('Mask');
  const [reason, setReason] = useKept(`mask-reason/${key}`, '');
  const mask = maskOf(plane, kind);
  const change = useMemo(() => outcomeOf(mask, steps ?? []), [mask, steps]);
  const setSteps = (next: readonly MaskStep[]): void =>
    pending.update({ maskSteps: { ...pending.state.maskSteps, [key]: next.length > 0 ? next : undefined } });
  const take = (step: MaskStep): void => {
    if (step.pixels.length > 0) setSteps([...(pending.state.maskSteps[key] ?? []), step]);
  };
  const pick = (block: PixelBlock): void => take({ pixels: pixelsIn(block, columns), isMasked: tool === 'Mask' });
  const stepBack = (): void => setSteps(steps?.slice(0, -1) ?? []);
  useHotkeys([['mod+z', stepBack]]);
  const apply = useAction(
    'Apply',
    (_: void, force) => api.masks.edit.mutate({ plane: name, kind, ...change, reason, force }),
    {
      showsProblem: true,
      onSuccess: () => {
        setSteps([]);
        setReason('');
        return refreshMaskHistory();
      },
    },
  );

  const changed = change.add.length + change.remove.length;
  const isTooMany = changed > MAX_MASK_EDIT_PIXELS;
  const shareOf = (count: number): string =>
    `${formatCount(count)} pixels (${formatPercent(count / (columns * rows), 2)})`;
  return (
    <div className="mask-editor">
      <MaskMap plane={plane} kind={kind} change={change} onPick={pick} />
      <div className="stack">
        <section className="panel stack" aria-label="Edit the mask">
          <div>
            <h2>
              {capitalised(kind)} mask of {name}: {shareOf(mask.length)}
            </h2>
            <p className="remark">{MEANINGS[kind]}</p>
          </div>
          <div className="mask-row">
            <SegmentedControl
              size="xs"
              aria-label="Picking"
              data={['Mask', 'Unmask']}
              value={tool}
              onChange={setTool}
            />
            <p className="remark">Click a pixel, or drag over several</p>
          </div>
          <PixelEntry plane={plane.geometry} onPick={pick} />
          <div className="apply-bar" data-pending={changed > 0}>
            <p role="status" aria-label="Mask changes">
              {changed === 0
                ? 'No unapplied changes'
                : `${formatCount(change.add.length)} to mask, ${formatCount(change.remove.length)} to unmask`}
            </p>
            <Button size="xs" variant="default" disabled={!steps} onClick={stepBack}>
              Step back
            </Button>
            <Button size="xs" variant="default" disabled={!steps} onClick={() => setSteps([])}>
              Discard
            </Button>
          </div>
          <div className="pixel-entry">
            <TextInput
              size="xs"
              className="parameter-field"
              label="Reason"
              error={lengthProblem(reason, MAX_REASON_CHARACTERS)}
              value={reason}
              onChange={(event) => setReason(event.target.value)}
            />
            <ActionButton
              size="xs"
              disabled={changed === 0 || isTooMany || reason.trim() === ''}
              title={reason.trim() === '' ? 'Give a reason first' : undefined}
              loading={apply.isPending}
              onClick={() => apply.run()}
            >
              Apply mask
            </ActionButton>
          </div>
          {isTooMany && (
            <Notice tone="error" title={`One edit takes ${formatCount(MAX_MASK_EDIT_PIXELS)} pixels at most.`} />
          )}
          {apply.problem && (
            <Notice tone="error" title="Nothing was changed.">
              {apply.problem}
            </Notice>
          )}
          <HotPixels plane={plane.geometry} onFound={(pixels) => take({ pixels, isMasked: true })} />
        </section>
        <MaskHistory plane={name} />
      </div>
    </div>
  );
}

/** Masks, edited on the hit map. A dot marks a plane or a mask with changes that wait. */
export function MaskEditor({ setup }: { setup: Setup }): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const [chosenKind, setKind] = useState<MaskKind>('analysis');
  const waiting = useStore(pending, ({ maskSteps }) => maskSteps);
  const plane =
    setup.planes.find(({ geometry }) => geometry.name === chosen) ??
    setup.planes.find(({ geometry }) => geometry.isDut) ??
    setup.planes[0];
  const { name } = plane.geometry;
  const kinds = setup.chips[plane.chip].isExternal ? (['analysis'] as const) : MASK_KINDS;
  const kind = kinds.find((one) => one === chosenKind) ?? 'analysis';
  const dot = (...keys: string[]): string => (keys.some((key) => waiting[key]) ? ' •' : '');
  return (
    <>
      <div className="controls">
        <SegmentedControl
          size="xs"
          aria-label="Plane"
          data={setup.planes.map(({ geometry: { name: value } }) => ({
            value,
            label: value + dot(...MASK_KINDS.map((one) => `${value}/${one}`)),
          }))}
          value={name}
          onChange={setChosen}
        />
        <SegmentedControl
          size="xs"
          aria-label="Mask"
          data={kinds.map((value) => ({ value, label: `${capitalised(value)} mask${dot(`${name}/${value}`)}` }))}
          value={kind}
          onChange={setKind}
        />
      </div>
      <PlaneMask key={`${name}/${kind}`} plane={plane} kind={kind} />
    </>
  );
}
