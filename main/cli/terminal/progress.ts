import { SingleBar } from 'cli-progress';
import type { AnalysisSnapshot } from '../../../common/review/analysis.js';
import { formatCount, printNote } from './output.js';

/** An analysis as it goes, on standard error: each note and alarm once, and on a terminal a bar. */
export class Progress {
  private readonly said = new Set<string>();
  private readonly bar = new SingleBar({
    stream: process.stderr,
    format: '{phase} [{bar}] {percentage}%  {tracks} tracks',
    clearOnComplete: true,
    // Otherwise the library turns wrapping off, and a killed command leaves the terminal so.
    linewrap: true,
  });

  show({ phase, progress, summary, notes, alarms }: AnalysisSnapshot): void {
    for (const note of notes) this.note(`note: ${note}`);
    for (const { severity, what, remedy } of alarms) this.note(`alarm (${severity}): ${what} ${remedy}`);
    const payload = { phase: phase.padEnd(8), tracks: formatCount(summary?.tracks ?? 0) };
    if (this.bar.isActive) this.bar.update(progress, payload);
    else if (process.stderr.isTTY) this.bar.start(1, progress, payload);
  }

  /** Says it once per `key`. */
  note(text: string, key = text): void {
    if (this.said.has(key)) return;
    this.said.add(key);
    this.clear();
    printNote(text);
  }

  clear(): void {
    this.bar.stop();
  }
}
