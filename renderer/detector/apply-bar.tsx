import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { counted } from '../../common/text/format.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { ActionButton } from '../components/action-button.js';
import { consequenceIn } from '../components/change-consequence.js';
import { Notice } from '../components/notice.js';
import { SettingsDiff } from '../components/settings-diff.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { tell } from '../engine/dialogue.js';
import { useControl } from '../engine/live.js';
import { useStore } from '../engine/store.js';
import { Dialog } from '../setup/dialog.js';
import { changesOf } from './changes.js';
import { pending } from './pending.js';

/** Says how much has been entered and not applied, and applies all of it or none. */
export function ApplyBar({ parameters }: { parameters: ParameterInfo[] }): ReactNode {
  const values = useStore(pending, (state) => state.values);
  const [isAsking, setAsking] = useState(false);
  const [hasTried, setTried] = useState(false);
  const consequence = useControl(({ state }) => consequenceIn(state));
  const differences = changesOf(parameters, values);
  const faulty = differences.filter(({ problem }) => problem !== undefined);
  const isReady = differences.length > 0 && faulty.length === 0;
  const apply = useAction(
    'Apply',
    (_: void, force) =>
      api.parameters.set.mutate({ changes: differences.map(({ path, to }) => ({ path, value: to })), force }),
    {
      showsProblem: true,
      onSuccess: ({ version }) => {
        pending.update({ values: {} });
        setAsking(false);
        tell({ tone: 'good', title: `Applied as version ${version} of the setup.` });
      },
    },
  );
  const count = differences.length;
  const confirm = (): void => {
    setTried(true);
    apply.run();
  };
  const close = (): void => {
    setAsking(false);
    setTried(false);
  };
  return (
    <div className="apply-bar" data-pending={count > 0}>
      <p role="status" aria-label="Changes">
        {count === 0 ? 'No unapplied changes' : `${counted(count, 'change')} not applied`}
      </p>
      <Button size="xs" variant="default" disabled={count === 0} onClick={() => pending.update({ values: {} })}>
        Discard
      </Button>
      {/* Never disabled: the click that leaves a field is the one that enters its value. */}
      <ActionButton size="xs" variant={count > 0 ? 'filled' : 'default'} onClick={() => setAsking(true)}>
        Apply…
      </ActionButton>
      {isAsking && (
        <Dialog
          title="Apply the changes?"
          confirm="Apply"
          size="lg"
          isReady={isReady}
          isPending={apply.isPending}
          onConfirm={confirm}
          onClose={close}
        >
          <div className="apply-review" tabIndex={0}>
            <SettingsDiff differences={differences} fromTitle="Now" toTitle="New" />
          </div>
          {faulty.map(({ path, problem }) => (
            <Notice key={path} tone="error" title={`Correct ${path} first:`}>
              {problem}
            </Notice>
          ))}
          {isReady && <p>{consequence}</p>}
          {hasTried && apply.problem && (
            <Notice tone="error" title="Nothing was changed.">
              {apply.problem}
            </Notice>
          )}
        </Dialog>
      )}
    </div>
  );
}
