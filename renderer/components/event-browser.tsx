import { ActionIcon, Button } from '@mantine/core';
import { skipToken, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DisplayedEvent } from '../../common/runs/event-display.js';
import { api } from '../engine/api.js';
import { useIsConnected } from '../engine/live.js';
import type { Shown } from '../engine/shown.js';

const PERIOD_MS = 500;
const RECENT_EVENTS = 12;

export interface EventBrowser<Event> {
  /** The one to draw. */
  event: Event | undefined;
  /** The latest few of a run that is being taken, else the sample events. */
  events: readonly Event[];
  /** Why there is no event. */
  absence: string;
  /** For the display's heading. */
  controls: ReactNode;
}

/** Of the run being taken, oldest first. */
function useRecentEvents(run: number | null, isFollowing: boolean): readonly DisplayedEvent[] {
  const { data } = useQuery({
    queryKey: ['event', run],
    queryFn: run === null ? skipToken : () => api.control.event.query(),
    enabled: useIsConnected() && isFollowing,
    refetchInterval: PERIOD_MS,
    gcTime: 0,
  });
  const [recent, setRecent] = useState({ run, events: [] as DisplayedEvent[] });
  const events = recent.run === run ? recent.events : [];
  // An answer that has not changed keeps its identity.
  if (isFollowing && data && data !== events.at(-1))
    setRecent({ run, events: [...events.slice(1 - RECENT_EVENTS), data] });
  return events;
}

function absenceOf({ kind, isFilling }: Shown, isLoading: boolean, error: Error | null): string {
  if (error) return `The sample events could not be read: ${error.message}`;
  if (isFilling) return 'No event to show yet.';
  return isLoading ? 'Loading…' : `This ${kind === 'analysis' ? kind : 'run'} has no sample events.`;
}

function Stepper({
  position,
  count,
  onStep,
}: {
  position: number;
  count: number;
  onStep: (position: number) => void;
}): ReactNode {
  return (
    <div className="event-stepper">
      <ActionIcon
        size="sm"
        variant="default"
        aria-label="Previous event"
        onClick={() => onStep((position + count - 1) % count)}
      >
        <ChevronLeft size="1rem" />
      </ActionIcon>
      <span role="status">
        Sample event {position + 1} of {count}
      </span>
      <ActionIcon size="sm" variant="default" aria-label="Next event" onClick={() => onStep((position + 1) % count)}>
        <ChevronRight size="1rem" />
      </ActionIcon>
    </div>
  );
}

/** Follows the run being taken, and steps through the sample events of any other run and of an analysis. */
export function useEventBrowser<Event extends DisplayedEvent>(shown: Shown, kind: Event['kind']): EventBrowser<Event> {
  const { number, isFilling } = shown;
  const isTakingData = shown.kind === 'live' && isFilling;
  const source = number === null ? null : `${shown.kind === 'analysis' ? 'analysis' : 'run'}/${number}`;
  const [heldSource, setHeldSource] = useState<string | null>(null);
  const [step, setStep] = useState({ source, position: 0 });
  const isHeld = heldSource === source;
  const recent = useRecentEvents(isTakingData ? number : null, !isHeld);
  const samples = useQuery({
    queryKey: ['sample-events', source, isFilling],
    queryFn: source === null || isTakingData ? skipToken : () => api.plots.events.query({ source }),
    refetchInterval: isFilling && 2 * PERIOD_MS,
    gcTime: 0,
  });
  const events = (isTakingData ? recent : (samples.data ?? [])).filter((event): event is Event => event.kind === kind);
  const last = events.length - 1;
  const position = isTakingData ? last : Math.min(last, step.source === source ? step.position : 0);
  const controls = isTakingData ? (
    <Button
      size="compact-xs"
      variant={isHeld ? 'filled' : 'default'}
      aria-pressed={isHeld}
      onClick={() => setHeldSource(isHeld ? null : source)}
    >
      Hold
    </Button>
  ) : (
    events.length > 0 && (
      <Stepper position={position} count={events.length} onStep={(wanted) => setStep({ source, position: wanted })} />
    )
  );
  return { event: events.at(position), events, absence: absenceOf(shown, samples.isLoading, samples.error), controls };
}
