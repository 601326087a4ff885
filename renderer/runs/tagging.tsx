import { Button, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { RUN_TAGS, type RunRow, type RunTag, type Tagging } from '../../common/review.js';
import { ActionButton } from '../components/action-button.js';
import type { Tone } from '../components/vocabulary.js';
import { type Action, useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { capitalised } from '../format.js';
import { refreshCatalogue } from './queries.js';

const TAG_TONES: Record<RunTag, Tone> = { good: 'good', bad: 'error', test: 'neutral' };

function useTagging(): Action<Tagging> {
  return useAction('Tag', (tagging: Tagging) => api.runs.tag.mutate(tagging), { onSuccess: refreshCatalogue });
}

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
  const tagging = useTagging();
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

/** Saves on Enter and on leaving the field. What was typed stays if that fails. */
export function CommentField({ row: { run, comment } }: { row: RunRow }): ReactNode {
  const tagging = useTagging();
  const [typed, setTyped] = useState<string | null>(null);
  const isUnsaved = typed !== null && typed.trim() !== comment;
  const save = (): void => void (isUnsaved && !tagging.isPending && tagging.run({ runs: [run], comment: typed }));
  return (
    <TextInput
      aria-label="Comment"
      placeholder="Why it is good or bad"
      size="xs"
      flex={1}
      miw="12rem"
      maxLength={2000}
      rightSection={isUnsaved && 'Enter'}
      rightSectionWidth="3rem"
      value={typed ?? comment}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={save}
      onKeyDown={({ key }) => key === 'Enter' && save()}
    />
  );
}
