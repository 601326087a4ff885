import { statSync } from 'node:fs';
import { InputError } from '../../../common/text/errors.js';
import { Faults } from '../faults.js';
import { type HitReading, pixelOutsideMatrix } from '../hit-format.js';
import type { DataSource } from '../sources/data-source.js';
import { followsReset, Heartbeats, SECOND_TICKS, unwrap } from './clock.js';
import type { WordFile, WordRun } from './word-files.js';
import { type Readout, TIMEPIX3, Timepix3Words, type WordSink } from './words.js';

const PAUSE_BYTES = 2 ** 18;
const TRIGGER_COUNT_PERIOD = 4096;

/** The files of one readout board, which share its clock. */
export interface Board {
  /** In order. */
  paths: string[];
  name?: string;
  wordsOf: WordFile;
  readout: Readout;
  /** Whether hits between the clock's reset and the first heartbeat are used. */
  keepsEarlyHits: boolean;
  /** -1 if no plane takes the chip. */
  planeOf(chip: number): number;
  /** By 256 × column + row. */
  masked?: Uint8Array;
}

/** Hands on the hits of a board, and the times of the triggers that it has seen. */
class BoardReader implements WordSink {
  private readonly source: DataSource;
  private readonly words: Timepix3Words;
  private readonly faults = new Faults(() => this.place);
  private readonly planes: number[] = [];
  private readonly homeless = new Map<number, number>();
  private maskedCount = 0;
  private staleCount = 0;
  private triggerChip: number | undefined;
  private triggerNumber: number | undefined;
  private path = '';
  private offset = 0;

  constructor(
    private readonly board: Board,
    private readonly reading: HitReading,
  ) {
    this.source = reading.openSource(board.paths[0], 'triggerless', board.name);
    this.words = new Timepix3Words(board.readout, this);
  }

  async read(): Promise<void> {
    await this.findStart();
    await this.eachRun(this.reading.damage, true, ({ chip, halves, first, end, offset }) => {
      const { words } = this;
      for (let at = first; at < end && !words.isClockReset; at += 2) {
        this.offset = offset + 4 * at;
        words.add(chip, halves[at], halves[at + 1]);
      }
      return !words.isClockReset;
    });
    if (this.words.isClockReset) {
      const remedy = 'The hits before that place are used. Give the files of one run at a time';
      this.reading.damage.push(new InputError(this.place, 'the clock has been reset (a second T0)', remedy));
    }
    this.reading.notes.push(...this.notes(), ...this.faults.notes());
  }

  pixel(chip: number, column: number, row: number, tot: number, timeNs: number): void {
    const index = (this.planes[chip] ??= this.board.planeOf(chip));
    if (index < 0) return void this.homeless.set(chip, (this.homeless.get(chip) ?? 0) + 1);
    if (this.board.masked?.[TIMEPIX3.rows * column + row]) return void this.maskedCount++;
    const plane = this.reading.planes.planes[index];
    if (column >= plane.columns || row >= plane.rows) throw pixelOutsideMatrix(this.place, plane, column, row, 0);
    this.source.hits.add(index, column, row, tot, timeNs);
  }

  trigger(chip: number, count: number, timeNs: number): void {
    // A board may repeat each trigger in the words of every chip.
    if (chip !== (this.triggerChip ??= chip)) return;
    this.triggerNumber = unwrap(count, this.triggerNumber ?? count, TRIGGER_COUNT_PERIOD);
    this.source.addTriggerTime(this.triggerNumber, timeNs);
  }

  stalePixel(): void {
    this.staleCount++;
  }

  fault(problem: string): void {
    this.faults.add(problem);
  }

  private get place(): string {
    return `${this.path}, byte ${this.offset}`;
  }

  /** Looks ahead for the clock's reset. Without one, as in a run's later files, the first heartbeat dates the hits before it. */
  private async findStart(): Promise<void> {
    const { words } = this;
    const heartbeats = new Heartbeats();
    let firstTicks: number | undefined;
    await this.eachRun([], false, ({ chip, halves, first, end }) => {
      for (let at = first; at < end && !words.awaitsReset; at += 2) {
        const ticks = heartbeats.read(chip, halves[at], halves[at + 1]);
        if (ticks >= 0) firstTicks ??= ticks;
        words.awaitsReset = followsReset(ticks);
        if (words.awaitsReset && this.board.keepsEarlyHits) words.earlyTicks = ticks + SECOND_TICKS;
      }
      return !words.awaitsReset;
    });
    if (!words.awaitsReset && firstTicks !== undefined) words.clock.beat(firstTicks);
  }

  /** Goes through the files for as long as `take` returns true. */
  private async eachRun(damage: InputError[], isProgress: boolean, take: (run: WordRun) => boolean): Promise<void> {
    const { paths, wordsOf } = this.board;
    for (const [index, path] of paths.entries()) {
      const { size } = statSync(path);
      let pausedAt = 0;
      this.path = path;
      for (const run of wordsOf(path, damage)) {
        if (!take(run)) return;
        if (run.offset < pausedAt + PAUSE_BYTES) continue;
        pausedAt = run.offset;
        await this.reading.pause(isProgress ? (index + run.offset / size) / paths.length : 0);
      }
    }
  }

  private notes(): string[] {
    const { staleCount, maskedCount, homeless, words, source } = this;
    const notes = [...homeless]
      .sort(([a], [b]) => a - b)
      .map(
        ([chip, hits]) =>
          `${hits} hits of chip ${chip} are left out. Name a plane ${TIMEPIX3.chip}_${chip} to use them.`,
      );
    if (staleCount > 0) notes.push(`${staleCount} hits come before the run's first heartbeat, and are left out.`);
    if (maskedCount > 0)
      notes.push(`${maskedCount} hits are on pixels that the trim-DAC file masks, and are left out.`);
    if (!words.clock.hasHeartbeat && source.hits.count > 0) {
      notes.push(
        'There are no heartbeats, so the clock is followed by the hits. A pause of more than 13 s is misjudged.',
      );
    }
    return notes.map((note) => `${source.path}: ${note}`);
  }
}

export async function readBoards(boards: Board[], reading: HitReading): Promise<void> {
  for (const [index, board] of boards.entries()) {
    const pause = (share: number): Promise<void> => reading.pause((index + share) / boards.length);
    await new BoardReader(board, { ...reading, pause }).read();
  }
}
