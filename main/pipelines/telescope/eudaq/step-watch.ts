import type { AlarmCondition } from '../../../../common/devices/devices.js';
import type { BuildingSettings } from '../../../../common/eudaq/eudaq.js';
import type { Geometry } from '../../../../common/geometry/geometry.js';
import type { OutOfStep } from '../../../../common/planes/synchronisation.js';
import { PLANE_BITS } from '../../../formats/hit-packet.js';
import { ClusterLog } from '../../../formats/sources/sync/cluster-log.js';
import {
  anchorAmong,
  describeOutOfStep,
  isInStep,
  mergedFindings,
  nearestOf,
  ownStretches,
} from '../../../formats/sources/sync/findings.js';
import { PlanePair } from '../../../formats/sources/sync/plane-pair.js';
import { StepFollower } from '../../../formats/sources/sync/step-follower.js';
import type { HitSink } from '../building/decoder.js';

/** Hits in doubt are held back for this share of the patience, in this many steps. */
const HOLD = { share: 0.5, steps: 10 };

/**
 * Stands between the built events and the tracking, and correlates the hit positions of the producers. Tracks wait a
 * little while a plane is in doubt, so that even the first events that are out of step do not count for the efficiency.
 */
export class StepWatch implements HitSink {
  /** Set before each packet, and `sender` before each event's hits. */
  sink!: HitSink;
  arrivalMs = 0;
  sender = '';
  private readonly logs: ClusterLog[];
  private readonly senders: (string | undefined)[] = [];
  private readonly followed = new Map<number, { follower: StepFollower; partner: number }>();
  private readonly timeOffsetsNs: number[];
  private readonly tolerance: number;
  private readonly arrivals: { atMs: number; watermark: number }[] = [];
  private overdue = -Infinity;
  private complete = -Infinity;
  private passedOn = -Infinity;
  private earliest = Infinity;
  private latest = -Infinity;
  private hasNewPlane = false;

  constructor(
    private readonly geometry: Geometry,
    private readonly building: BuildingSettings,
    timeWindowNs: number,
  ) {
    this.tolerance = building.triggerless ? timeWindowNs : 0;
    this.logs = geometry.planes.map((plane) => new ClusterLog(plane, this.tolerance, false));
    this.timeOffsetsNs = geometry.planes.map(({ timeOffsetNs }) => (building.triggerless ? timeOffsetNs : 0));
  }

  add(doubles: Float64Array, words: Uint32Array, first: number, end: number): void {
    for (let slot = first; slot < end; slot++) {
      const key = this.building.triggerless ? doubles[2 * slot] : Math.floor(doubles[2 * slot]);
      const [pixel, plane] = [words[4 * slot + 2], words[4 * slot + 3] & PLANE_BITS];
      this.hasNewPlane ||= this.senders[plane] === undefined;
      this.senders[plane] ??= this.sender;
      this.earliest = Math.min(this.earliest, key);
      this.latest = Math.max(this.latest, key);
      this.logs[plane].addHit(key + this.timeOffsetsNs[plane], pixel >>> 16, pixel & 0xffff);
    }
    this.sink.add(doubles, words, first, end);
  }

  addGap(plane: number, from: number, to: number): void {
    this.sink.addGap?.(plane, from, to);
  }

  advance(watermark: number): void {
    const { arrivals, arrivalMs } = this;
    if (this.hasNewPlane) this.followNewPlanes();
    const holdMs = 1000 * this.building.patienceS * HOLD.share;
    if (!(arrivalMs < (arrivals.at(-1)?.atMs ?? -Infinity) + holdMs / HOLD.steps))
      arrivals.push({ atMs: arrivalMs, watermark });
    while (arrivals[0].atMs <= arrivalMs - holdMs) this.overdue = arrivals.shift()!.watermark;
    let doubtedFrom = Infinity;
    for (const { follower } of this.followed.values()) {
      if (watermark > this.complete) follower.advance(watermark);
      doubtedFrom = Math.min(doubtedFrom, follower.doubtedFrom);
    }
    this.complete = Math.max(this.complete, watermark);
    const end = Math.min(watermark, Math.max(doubtedFrom, this.overdue));
    this.addGapsUpTo(end);
    this.sink.advance(end);
  }

  /** All hits are about to be tracked. */
  flush(): void {
    this.addGapsUpTo(this.latest + 1);
  }

  conditions(): AlarmCondition[] {
    const { planes } = this.geometry;
    const unit = this.tolerance > 0 ? 'ns' : 'trigger';
    const [key, given] =
      unit === 'ns' ? ['time_offsets', this.building.timeOffsetsNs] : ['trigger_offsets', this.building.triggerOffsets];
    const findings = [...this.followed].flatMap(([plane, { follower, partner }]): OutOfStep[] => {
      if (isInStep(follower.stretches)) return [];
      const sender = this.senders[plane]!;
      const stretches = ownStretches(follower.stretches, unit, Object.hasOwn(given, sender) ? given[sender] : 0);
      return [{ plane: planes[plane].name, against: planes[partner].name, unit, stretches, isCorrected: false }];
    });
    return mergedFindings(findings).map(({ finding, planes: names }) => {
      const senders = new Set(names.map((name) => this.senders[planes.findIndex((plane) => plane.name === name)]));
      const [{ offset }, ...changes] = finding.stretches;
      const entries = [...senders].map(
        (sender) => `${JSON.stringify(sender)} = ${unit === 'ns' ? `"${offset}ns"` : offset}`,
      );
      const remedy =
        changes.length === 0 && offset !== null
          ? `If every run begins so, set ${key} = { ${entries.join(', ')} } for the EUDAQ2 device.`
          : `Check the trigger and busy cables of ${[...senders].join(', ')}, then start a new run.`;
      return {
        code: 'out-of-step',
        subject: finding.plane,
        severity: 'error',
        what: describeOutOfStep(finding, names),
        remedy: `${remedy} These events are recorded, and left out of the efficiency.`,
      };
    });
  }

  /** As for files: every plane but the tracking planes of the anchor's own producer. */
  private followNewPlanes(): void {
    const { senders, logs, tolerance } = this;
    const { planes } = this.geometry;
    const heard = [...planes.keys()].filter((plane) => senders[plane] !== undefined);
    const anchor = anchorAmong(planes, [...planes.keys()]);
    this.hasNewPlane = false;
    if (anchor === undefined || !heard.includes(anchor)) return;
    const trusted = heard.filter((plane) => senders[plane] === senders[anchor] && !planes[plane].isDut);
    for (const plane of heard.filter((each) => !trusted.includes(each))) {
      const partner = nearestOf(planes, trusted, plane);
      const known = this.followed.get(plane);
      if (known && (known.partner === partner || known.follower.stretches.length > 0)) continue;
      this.followed.set(plane, {
        partner,
        follower: new StepFollower(new PlanePair(logs[plane], logs[partner], tolerance)),
      });
    }
  }

  private addGapsUpTo(end: number): void {
    const { planes } = this.geometry;
    const start = Math.max(this.passedOn, this.earliest);
    if (!(start < end)) return;
    this.passedOn = end;
    for (const [plane, { follower }] of this.followed) {
      if (follower.stretches.length === 0) continue;
      const inStep = follower.stretches.filter(({ offset, to }) => offset === 0 && to > start);
      const edges = [start, ...inStep.flatMap(({ from, to }) => [from, to]), end];
      for (let at = 0; at < edges.length; at += 2) {
        const [from, to] = [Math.max(start, edges[at]), Math.min(end, edges[at + 1])];
        if (from < to)
          for (const gapped of planes[plane].isDut ? [plane] : planes.keys()) this.addGap(gapped, from, to);
      }
    }
  }
}
