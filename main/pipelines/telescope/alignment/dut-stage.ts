import type { Plane } from '../../../../common/geometry/geometry.js';
import type { AlignmentIteration } from '../../../../common/planes/alignment.js';
import { ALLOWANCES_UM, type Attempt, iterationOf, MAX_ITERATIONS, ROUGH_TRACKS, type StageResult } from './attempt.js';
import type { CoarseResult } from './coarse.js';
import { doubtsAboutDut } from './doubts.js';
import { DutFit, type DutSolution } from './dut-fit.js';
import { MOVE, type Move, noMove } from './moves.js';
import { fitted, unplaced } from './plane-reports.js';
import { CONSTANT, constantsOf } from './rigid-fit.js';

const ADVICE = 'Check its pitch, its position along z and its time offset.';

/**
 * Aligns each device under test against the frozen telescope. One that cannot be placed goes back to `stated`, which is
 * by layer, and the others go on.
 */
export function* alignDuts(
  attempt: Attempt,
  stated: Plane[],
  coarse: CoarseResult,
): Generator<AlignmentIteration, StageResult> {
  const result: StageResult = { planes: new Map(), notes: [] };
  for (const [layer, reason] of coarse.unplaced) result.planes.set(layer, unplaced(stated[layer], reason));
  let exact = attempt.model(0, attempt.maxSlopeMrad, 'broken-lines');
  for (let iteration = 0; ; iteration++) {
    const moving = [...stated.keys()].filter((layer) => stated[layer].isDut && !result.planes.has(layer));
    if (moving.length === 0) return result;
    const allowanceUm = ALLOWANCES_UM.at(iteration) ?? 0;
    const model = attempt.model(allowanceUm, attempt.maxSlopeMrad, 'broken-lines');
    if (allowanceUm === 0) exact = model;
    const fit = new DutFit(model, exact, moving);
    // A small DUT sees few of the tracks, so only those count that match.
    const isEnough = (): boolean => allowanceUm > 0 && fit.fewest >= ROUGH_TRACKS;
    attempt.visitTracks(model, isEnough, (track, clusters, frame) => fit.add(track, clusters, frame));

    const planes = model.layers.map(({ plane }) => plane);
    const moves = planes.map(noMove);
    const solutions: DutSolution[] = [];
    for (const layer of moving) {
      const solution = judged(fit.solve(layer, coarse.mounted), iteration);
      if (typeof solution === 'string') {
        planes[layer] = stated[layer];
        result.planes.set(layer, unplaced(stated[layer], solution));
        continue;
      }
      const { plane, errors, held, notes, chi2PerNdf, hasSettled } = solution;
      moves[layer] = moveBetween(planes[layer], plane);
      planes[layer] = plane;
      solutions.push(solution);
      if (allowanceUm > 0 || !hasSettled) continue;
      result.planes.set(layer, fitted(plane, errors, held));
      result.notes.push(
        ...[coarse.remounted.get(layer) ?? []].flat(),
        ...notes,
        ...doubtsAboutDut(plane.name, chi2PerNdf),
      );
    }
    attempt.setPlanes(model, planes);
    const weakest = solutions.toSorted((a, b) => a.tracks - b.tracks).at(0);
    if (weakest) yield iterationOf('dut', model, { ...weakest, moves });
  }
}

/** The solution, or why it cannot be trusted. */
function judged(solution: DutSolution | string, iteration: number): DutSolution | string {
  if (typeof solution === 'string' || iteration < ALLOWANCES_UM.length) return solution;
  const { hasSettled, hasPeak, notes } = solution;
  if (!hasSettled && iteration + 1 < MAX_ITERATIONS) return solution;
  const advice = notes.length > 0 ? notes.join(' ') : ADVICE;
  if (!hasSettled) return `It was still moving after ${MAX_ITERATIONS} iterations. ${advice}`;
  return hasPeak ? solution : `Its residuals fill the match window as evenly as chance would. ${advice}`;
}

function moveBetween(from: Plane, to: Plane): Move {
  const changes = constantsOf(to).map((value, constant) => value - constantsOf(from)[constant]);
  const { x, y, turn } = CONSTANT;
  return Object.assign(noMove(), { [MOVE.x]: changes[x], [MOVE.y]: changes[y], [MOVE.aboutZ]: changes[turn] });
}
