import { Button, NativeSelect } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Notice } from '../components/notice.js';
import { SettingsDiff } from '../components/settings-diff.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { ask, tell } from '../engine/dialogue.js';
import { useSetupVersion } from '../engine/setup.js';
import { formatDateTime } from '../format.js';
import { TextDiff } from './text-diff.js';

const PAGE_LENGTH = 100;

function Comparison({ from, to }: { from: number; to: number }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['setup-diff', from, to],
    queryFn: () => api.setups.diff.query({ from, to }),
  });
  const [before, after] = [useSetupVersion(from), useSetupVersion(to)];
  if (error) return <Notice tone="error" title={error.message} />;
  if (!data || !before || !after) return null;
  return (
    <>
      <SettingsDiff differences={data} fromTitle={`Version ${from}`} toTitle={`Version ${to}`} />
      <TextDiff from={before.text} to={after.text} />
    </>
  );
}

/** Every version of the campaign's setup: what each changed, and the way back to it. */
export function History({ openVersion }: { openVersion: number }): ReactNode {
  const { data: versions = [] } = useQuery({
    queryKey: ['setup-versions', openVersion],
    queryFn: () => api.setups.list.query(),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [chosen, setChosen] = useState<number | null>(null);
  const [against, setAgainst] = useState('previous');
  const [length, setLength] = useState(PAGE_LENGTH);
  const version = chosen ?? openVersion;
  const previous = versions.find((entry) => entry.version < version)?.version ?? version;
  const revert = useAction(
    'Revert',
    (seen: number, force) => api.drafts.revert.mutate({ version, openVersion: seen, force }),
    {
      onSuccess: (made) => {
        tell({ tone: 'good', title: `Version ${made.version} is open, and equals version ${version}.` });
        setChosen(null);
        setAgainst('previous');
      },
    },
  );
  const confirmRevert = async (): Promise<void> => {
    setAgainst('open');
    const text = `This makes a new version that equals it. Configured devices take it at once, and a supply that is on ramps to its voltage.`;
    if (await ask({ title: `Revert to version ${version}?`, text, confirm: 'Revert' })) revert.run(openVersion);
  };
  return (
    <div className="setup-history">
      <div className="panel version-list" role="group" aria-label="Versions">
        {versions.slice(0, length).map((entry) => (
          <button
            key={entry.version}
            aria-pressed={entry.version === version}
            onClick={() => {
              setChosen(entry.version);
              if (entry.version === openVersion) setAgainst('previous');
            }}
          >
            <b>
              Version {entry.version} {entry.version === openVersion && <i data-tone="good">open</i>}
            </b>
            <span title={entry.note}>{entry.note}</span>
            <span className="remark">
              {formatDateTime(entry.createdAtMs)} · {entry.author} · {entry.name}
            </span>
          </button>
        ))}
        {versions.length > length && <button onClick={() => setLength(length + PAGE_LENGTH)}>Show older ones</button>}
      </div>
      <section className="panel stack" aria-label="Differences" tabIndex={0}>
        <div className="controls">
          <h2>Version {version}</h2>
          <NativeSelect
            size="xs"
            aria-label="Compare"
            value={against}
            data={[
              { value: 'previous', label: 'What this version changed' },
              { value: 'open', label: 'What reverting to it would change' },
            ]}
            onChange={(event) => setAgainst(event.target.value)}
          />
          <Button size="xs" ml="auto" disabled={version === openVersion} onClick={() => void confirmRevert()}>
            Revert to version {version}
          </Button>
        </div>
        {against === 'previous' && previous === version ? (
          <p className="remark">This is the campaign’s first version.</p>
        ) : (
          <Comparison from={against === 'open' ? openVersion : previous} to={version} />
        )}
      </section>
    </div>
  );
}
