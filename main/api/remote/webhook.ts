import { setTimeout as sleep } from 'node:timers/promises';
import { type AlarmChange, AlarmChanges } from '../../../common/alarms/alarm-changes.js';
import type { AlarmRecord } from '../../../common/alarms/alarms.js';
import { messageOf } from '../../../common/text/errors.js';
import type { ControlSnapshot } from '../../../common/runs/run-control.js';

const TIMEOUT_MS = 5000;
const RETRY_AFTER_MS = [1000, 5000, 30_000];
/** Beyond this the oldest message is dropped. */
const MAX_WAITING = 100;

export interface WebhookMessage {
  /** The field that Mattermost and Slack show. */
  text: string;
  event: AlarmChange['event'] | 'test';
  mode?: ControlSnapshot['mode'];
  setup?: string;
  alarm?: AlarmRecord;
}

function messageFor({ event, alarm }: AlarmChange, { mode, setup }: ControlSnapshot): WebhookMessage {
  const news =
    event === 'raised' ? `${alarm.severity.toUpperCase()}: ${alarm.what} ${alarm.remedy}` : `Cleared: ${alarm.what}`;
  const place = [mode, setup.name, ...(alarm.run === null ? [] : [`run ${alarm.run}`])].join(', ');
  // Names come from users; in a chat they must not turn into mentions or links.
  const text = `Beamdesk (${place}) ${news}`.replace(/[@<\]]/g, '$&\u200b');
  return { text, event, mode, setup: setup.name, alarm };
}

/** Throws unless the receiver takes it. A redirect is not followed, so nothing goes where nobody sent it. */
export async function postToWebhook(url: string, message: WebhookMessage): Promise<void> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(message),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error) => {
    throw new Error(messageOf(error.cause ?? error) || 'no connection', { cause: error });
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered with status ${response.status}`);
}

/** Posts alarms as they are raised and cleared, in order. Nothing waits for it. */
export class AlarmWebhook {
  private readonly changes = new AlarmChanges();
  private readonly waiting: WebhookMessage[] = [];
  private isSending = false;
  private isClosed = false;

  constructor(
    private readonly url: string,
    private readonly onLoss: (text: string) => void,
    private readonly retryAfterMs: readonly number[] = RETRY_AFTER_MS,
  ) {}

  observe(snapshot: ControlSnapshot): void {
    for (const change of this.changes.next(snapshot.alarms, snapshot.atMs)) {
      if (this.waiting.push(messageFor(change, snapshot)) > MAX_WAITING)
        this.lose(this.waiting.shift()!, 'too many wait');
    }
    if (!this.isSending) void this.sendAll();
  }

  close(): void {
    this.isClosed = true;
  }

  private async sendAll(): Promise<void> {
    this.isSending = true;
    while (this.waiting.length > 0) await this.send(this.waiting.shift()!);
    this.isSending = false;
  }

  private async send(message: WebhookMessage): Promise<void> {
    for (let attempt = 0; !this.isClosed; attempt++) {
      try {
        return await postToWebhook(this.url, message);
      } catch (error) {
        if (attempt === this.retryAfterMs.length) return this.lose(message, messageOf(error));
        await sleep(this.retryAfterMs[attempt], undefined, { ref: false });
      }
    }
  }

  private lose({ text }: WebhookMessage, reason: string): void {
    if (!this.isClosed) this.onLoss(`The alarm webhook missed a message (${reason}): ${text}`);
  }
}
