import { InputError, messageOf } from '../../../common/text/errors.js';
import type { RemoteStatus, Sharing } from '../../../common/api/remote.js';
import type { Engine } from '../../control/engine.js';
import { newToken } from '../access.js';
import { ApiServer } from '../server.js';
import { watchersEntrance } from './entrance.js';
import { NO_REMOTE_SETTINGS, readRemoteSettings, type RemoteSettings, writeRemoteSettings } from './settings-file.js';
import { AlarmWebhook, postToWebhook } from './webhook.js';

/** What reaches beyond this computer: the watchers' port and the alarm webhook. Both outlast a restart. */
export class Remote {
  private settings = NO_REMOTE_SETTINGS;
  private server: ApiServer | undefined;
  private watch: RemoteStatus['watch'] = null;
  private problem: string | null = null;
  private webhook: AlarmWebhook | undefined;
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly engine: Engine,
    private readonly pageFolder?: string,
  ) {
    const { live } = engine.services;
    live.changes.on('change', () => this.webhook?.observe(live.snapshot));
  }

  get status(): RemoteStatus {
    const { sharing, webhookUrl } = this.settings;
    return { sharing, watch: this.watch, problem: this.problem, webhook: webhookUrl && new URL(webhookUrl).origin };
  }

  /** Takes up the stored settings. An engine must start without them too, so a failure is only reported. */
  async resume(): Promise<void> {
    try {
      this.settings = readRemoteSettings(this.engine.folder);
      this.openWebhook();
      await this.listen(this.settings);
    } catch (error) {
      this.problem = error instanceof InputError ? error.message : 'remote.json cannot be read. Share again.';
      this.log('warning', `Nobody can watch from another computer. ${this.problem}`);
    }
  }

  /** Null ends the sharing. If the new settings fail, the old ones stay. */
  share(sharing: Sharing | null, needsNewToken: boolean): Promise<void> {
    return this.inTurn(async () => {
      const watcherToken = (needsNewToken ? null : this.settings.watcherToken) ?? newToken();
      const before = this.server;
      try {
        await this.listen({ sharing, watcherToken });
        const port = Number(this.watch?.url.split(':').at(-1));
        this.keep({ sharing: sharing && { ...sharing, port }, watcherToken });
      } catch (error) {
        if (this.server !== before) await this.listen(this.settings).catch(() => {});
        throw error;
      }
      this.problem = null;
      this.log('info', this.watch ? `Colleagues can watch at ${this.watch.url}` : 'Sharing has ended');
    });
  }

  /** Null removes it. A URL is kept only if it takes a test message. */
  async setWebhook(webhookUrl: string | null): Promise<void> {
    if (webhookUrl !== null) {
      const greeting = { event: 'test', text: 'Beamdesk will post its alarms here.' } as const;
      await postToWebhook(webhookUrl, greeting).catch((error: unknown) => {
        const problem = `did not take a test message (${messageOf(error)})`;
        throw new InputError(new URL(webhookUrl).origin, problem, 'Check the URL and the network');
      });
    }
    this.keep({ webhookUrl });
    this.openWebhook();
    this.log('info', webhookUrl ? `Alarms are posted to ${this.status.webhook}` : 'Alarms are no longer posted');
  }

  close(): Promise<void> {
    this.webhook?.close();
    return this.inTurn(() => this.listen(NO_REMOTE_SETTINGS));
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.lastChange.then(change);
    this.lastChange = done.catch(() => {});
    return done;
  }

  private async listen({ sharing, watcherToken }: Omit<RemoteSettings, 'webhookUrl'>): Promise<void> {
    const entrance = sharing && watcherToken !== null && (await watchersEntrance(sharing, watcherToken));
    await this.server?.close();
    [this.server, this.watch] = [undefined, null];
    if (!entrance) return;
    const server = new ApiServer(this.engine, { port: sharing.port, pageFolder: this.pageFolder }, entrance);
    const { url, token } = await server.listen();
    [this.server, this.watch] = [server, { url, token }];
  }

  private openWebhook(): void {
    const { webhookUrl } = this.settings;
    this.webhook?.close();
    this.webhook = webhookUrl === null ? undefined : new AlarmWebhook(webhookUrl, (text) => this.log('warning', text));
  }

  private keep(change: Partial<RemoteSettings>): void {
    const settings = { ...this.settings, ...change };
    writeRemoteSettings(this.engine.folder, settings);
    this.settings = settings;
  }

  private log(level: 'info' | 'warning', text: string): void {
    this.engine.services.shift.log(level, 'remote', text);
  }
}
