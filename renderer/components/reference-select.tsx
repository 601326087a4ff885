import { NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { memo, type ReactNode } from 'react';
import { useAnalysisList } from '../engine/analyses.js';
import { api } from '../engine/api.js';
import { sourceOf, useControl } from '../engine/live.js';
import { capitalised, formatDateTime } from '../format.js';
import { navigate, useRoute } from '../engine/route.js';

const OFFERED = 25;

/** Offers the latest runs and analyses as an overlay. Older ones are chosen in their tables. */
export const ReferenceSelect = memo(function ReferenceSelect({ shown }: { shown: string }): ReactNode {
  const { reference } = useRoute();
  const revision = useControl(({ run }) => `${run?.number}/${run?.isActive}`);
  const { data: runs = [] } = useQuery({
    queryKey: ['reference-runs', revision],
    queryFn: async () => (await api.runs.list.query()).filter(({ events }) => events).slice(0, OFFERED),
    placeholderData: (previous) => previous,
    staleTime: Infinity,
    gcTime: 10_000,
  });
  const analyses = (useAnalysisList().data ?? []).filter(({ tracks }) => tracks !== null).slice(0, OFFERED);
  const startsMs = new Map([
    ...runs.map(({ run, startedAtMs }): [string, number] => [`run/${run}`, startedAtMs]),
    ...analyses.map(({ id, startedAtMs }): [string, number] => [sourceOf(id), startedAtMs]),
  ]);
  const options = [...new Set([...startsMs.keys(), reference ?? shown])]
    .filter((source) => source !== shown)
    .map((source) => {
      const start = startsMs.has(source) ? ` · ${formatDateTime(startsMs.get(source)!).slice(5, 16)}` : '';
      return { value: source, label: capitalised(source.replace('/', ' ')) + start };
    });
  return (
    <NativeSelect
      aria-label="Reference"
      size="xs"
      w="13rem"
      data={[{ value: '', label: 'No reference overlay' }, ...options]}
      value={reference ?? ''}
      onChange={(event) => navigate({ reference: event.target.value || null })}
    />
  );
});
