import type { AlarmCondition } from '../devices/devices.js';
import type { RunFigure } from './figures.js';
import type { TrackingSummary } from '../planes/summary.js';
import type { StageAccount, TriggerStatus } from '../trigger/trigger.js';

/** One source's packets in one run. Once `sent` is known, sent = recorded + lost + unrecorded. */
export interface SourceAccount {
  source: string;
  /** By the device's own counter, read at the stop. */
  sent: number | null;
  /** Distinct packets of this run. */
  received: number;
  /** In the raw file; with triggered recording, in it or decided on. */
  recorded: number;
  /** Never arrived: gaps in the sequence. */
  lost: number;
  /** Came after a later one, and were counted as lost until then. Absent if there were none. */
  overtaken?: number;
  /** Arrived, but found no room in the ring or on the disk. */
  unrecorded: number;
  /** Neither of these is part of `received`. */
  duplicates: number;
  otherRun: number;
  /** Hits in the packets received, whether or not they were analysed. */
  hits: number;
}

/** Datagrams that reached the computer and found no room in the socket's queue. They are part of their sources' `lost`, where that is known. */
export interface SocketDrops {
  device: string;
  packets: number;
}

/** A run's data path, as of now. Plain JSON. */
export interface AcquisitionStatus {
  run: number;
  elapsedS: number;
  sources: SourceAccount[];
  /** Events in the packets received, whether or not they were analysed. Only where the packets state them. */
  receivedEvents?: number;
  /** Packets that belong to no source. */
  malformedPackets: number;
  /** For each link whose socket tells them. */
  socketDrops?: SocketDrops[];
  /** `isOff`: the setup asks for no data to be recorded. */
  recording: { isRecording: boolean; isOff?: boolean; bytes: number; error: string | null; accounts: StageAccount[] };
  /** Null until the reconstruction has reported. */
  trigger: TriggerStatus | null;
  /** Only a telescope has one. */
  summary: TrackingSummary | null;
  figures: RunFigure[];
  shadowCheck: { batches: number; disagreements: number } | null;
  /** A lost GPU, a failed shadow check, a dead reconstruction thread. */
  conditions: AlarmCondition[];
}

/** Something that happened during a run, kept with its time in the raw file and in the database. */
export type RunEvent = { atMs: number } & (
  | { kind: 'setting'; path: string; from: string; to: string; by: string }
  | { kind: 'link-lost' | 'link-restored' | 'supply-trip'; device: string }
  | { kind: 'alignment'; version: number }
);

/** `incomplete`: packets are missing, or the run ended on a fault. `interrupted`: the engine died. */
export type RunStatus = 'running' | 'complete' | 'incomplete' | 'interrupted';
