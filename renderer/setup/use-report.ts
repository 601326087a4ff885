import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Draft, DraftReport } from '../../common/setup/editing.js';
import { api } from '../engine/api.js';

const CHECK_AFTER_MS = 200;

export interface Report extends DraftReport {
  /** It is about the text as it stands, not as it was a moment ago. */
  isCurrent: boolean;
  /** The last that there were: a half-typed line must not blank the screen. */
  lastForm: DraftReport['form'];
  lastOutcome: DraftReport['outcome'];
  /** Why the engine could not check. */
  failure?: string;
}

const NOTHING: DraftReport = { problems: [], form: null, outcome: null };

export function useReport({ id, baseVersion, text }: Draft, openVersion: number, generation: number): Report {
  const [settled] = useDebouncedValue(text, CHECK_AFTER_MS);
  const { data, isPlaceholderData, error } = useQuery({
    queryKey: ['draft-check', id, baseVersion, text, openVersion, generation],
    queryFn: () => api.drafts.check.query({ id, baseVersion, text }),
    enabled: settled === text,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const report = data ?? NOTHING;
  const [last, setLast] = useState(report);
  const [lastForm, lastOutcome] = [report.form ?? last.form, report.outcome ?? last.outcome];
  if (lastForm !== last.form || lastOutcome !== last.outcome) {
    setLast({ problems: [], form: lastForm, outcome: lastOutcome });
  }
  const isCurrent = data !== undefined && !isPlaceholderData;
  return { ...report, isCurrent, lastForm, lastOutcome, failure: error?.message };
}
