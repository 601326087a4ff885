import { type Instruction, OP, type SpirvModule } from './spirv-module.js';

/** The block that naga puts between a loop's header and its body: leave if the counter is zero, else count down. */
const COUNTDOWN = [
  OP.load,
  OP.iEqual,
  OP.all,
  OP.selectionMerge,
  OP.branchConditional,
  OP.label,
  OP.compositeExtract,
  OP.iEqual,
  OP.select,
  OP.compositeConstruct,
  OP.iSub,
  OP.store,
];
/** It follows the header's `OpLoopMerge` and `OpBranch`, and its own label. */
const COUNTDOWN_AFTER_MERGE = 3;

/**
 * naga ends every loop after 2⁶⁴ turns, so that a web page cannot exploit a compiler's belief that loops end. No loop
 * gets that far, but the counter costs time in each turn, and its exit keeps drivers from unrolling short loops, whose
 * arrays then leave the registers.
 */
export function removeLoopCounters({ functions }: SpirvModule, isForSwiftShader: boolean): void {
  for (const body of functions) {
    for (let at = 0; at < body.length; at++) {
      if (body[at].op !== OP.loopMerge) continue;
      const first = at + COUNTDOWN_AFTER_MERGE;
      if (!COUNTDOWN.every((op, step) => body[first + step]?.op === op)) continue;
      if (isForSwiftShader && writesBeforeExit(body.slice(first + COUNTDOWN.length), body[at].operands[0])) continue;
      body.splice(first, COUNTDOWN.length);
    }
  }
}

/**
 * SwiftShader gets such a loop wrong if it has just one exit: what a lane wrote before it left changes while other lanes
 * go on. The counter is a second exit, which prevents that.
 */
function writesBeforeExit(loop: Instruction[], exitLabel: number): boolean {
  for (const { op, operands } of loop) {
    if (op === OP.store || op === OP.functionCall) return true;
    if ((op === OP.branch || op === OP.branchConditional) && operands.includes(exitLabel)) break;
  }
  return false;
}
