import { appendFile } from 'node:fs/promises';

const MAX_WAITING_CHARACTERS = 2 ** 20;

/** Where the engine's log goes. Neither a slow disk nor a full one holds up whoever logs: lines are lost instead. */
export class LogFile {
  private waiting = '';
  private writing: Promise<void> | undefined;

  constructor(private readonly path: string) {}

  write(line: string): void {
    if (this.waiting.length < MAX_WAITING_CHARACTERS) this.waiting += line;
    this.writing ??= this.writeAll();
  }

  async whenWritten(): Promise<void> {
    await this.writing;
  }

  private async writeAll(): Promise<void> {
    do {
      const lines = this.waiting;
      this.waiting = '';
      await appendFile(this.path, lines).catch(() => {});
    } while (this.waiting !== '');
    this.writing = undefined;
  }
}
