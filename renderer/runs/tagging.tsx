import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { RUN_TAGS, type RunTag, type Tagging } from '../../common/review/review.js';
import { ActionButton } from '../components/action-button.js';
import type { Tone } from '../components/vocabulary.js';
import { useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { capitalised } from '../format.js';
import { refreshCatalogue } from '../engine/run-queries.js';

const TAG_TONES: Record<RunTag, Tone> = { good: 'good', bad: 'error', test: 'neutral' };

export function TagWord({ tag }: { tag: RunTag | null }): ReactNode {
  return (
    tag && (
      <span className="toned" data-tone={TAG_TONES[tag]}>
        {capitalised(tag)}
      </span>
    )
  );
}

/** `present` is the tag of a single run. */
export function TagButtons({ runs, present }: { runs: number[]; present?: RunTag | null }): ReactNode {
  const tagging = useAction('Tag', (change: Tagging) => api.runs.tag.mutate(change), { onSuccess: refreshCatalogue });
  return (
    <Button.Group aria-label="Tag">
      {[...RUN_TAGS, null].map((tag) => (
        <ActionButton
          key={tag}
          size="xs"
          variant={tag === present ? 'filled' : 'default'}
          aria-pressed={present === undefined ? undefined : tag === present}
          disabled={runs.length === 0}
          onClick={() => tagging.run({ runs, tag })}
        >
          {capitalised(tag ?? 'no tag')}
        </ActionButton>
      ))}
    </Button.Group>
  );
}
