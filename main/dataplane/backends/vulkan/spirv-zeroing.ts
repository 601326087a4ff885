import { instruction, type Instruction, OP, type SpirvModule } from './spirv-module.js';

const LOCAL_SIZE_MODE = 17;
const WORKGROUP_STORAGE = 4;

/** The ids of an entry point's `local_invocation_index` and of the type `bool`, and the number of lanes. */
interface Workgroup {
  lane: number;
  boolType: number;
  lanes: number;
}

/**
 * WGSL's workgroup memory starts as zeros. naga has lane 0 write them all while the others wait, which for a short
 * kernel is much of its time. Afterwards the lanes share the elements of each array; naga's barrier stays.
 */
export function shareZeroing(module: SpirvModule): void {
  for (const body of module.functions) {
    const lanes = lanesOf(module, body);
    // An entry point that uses workgroup memory begins with `if (lane == 0) { variable = zero; … }`.
    const mergeAt = body.findIndex(({ op }) => op === OP.selectionMerge);
    if (lanes === undefined || mergeAt < 0 || body[mergeAt - 1].op !== OP.iEqual) continue;
    const [boolType, , lane] = body[mergeAt - 1].operands;
    const shared: Instruction[] = [];
    for (let at = mergeAt + 3; body[at].op === OP.store;) {
      const stores = zeroByAllLanes(module, body[at], { lane, boolType, lanes });
      shared.push(...stores);
      if (stores.length > 0) body.splice(at, 1);
      else at++;
    }
    body.splice(mergeAt - 1, 0, ...shared);
  }
}

/** Undefined unless the function is an entry point. */
function lanesOf({ declarations }: SpirvModule, [start]: Instruction[]): number | undefined {
  const isOwnSize = ({ op, operands: [entryPoint, mode] }: Instruction): boolean =>
    op === OP.executionMode && entryPoint === start.operands[1] && mode === LOCAL_SIZE_MODE;
  return declarations
    .find(isOwnSize)
    ?.operands.slice(2)
    .reduce((product, size) => product * size);
}

/** What replaces this store, if it zeroes an array in workgroup memory; else nothing. */
function zeroByAllLanes(module: SpirvModule, store: Instruction, { lane, boolType, lanes }: Workgroup): Instruction[] {
  const [variable, value] = store.operands;
  const [zeroedType] = module.valueOf(OP.constantNull, value) ?? [];
  const array = module.typeOf(OP.typeArray, zeroedType);
  if (!array || module.valueOf(OP.variable, variable)?.[2] !== WORKGROUP_STORAGE) return [];
  const [elementType, lengthId] = array;
  const [indexType, , length] = module.valueOf(OP.constant, lengthId)!;
  const pointerType = module.declareType(OP.typePointer, WORKGROUP_STORAGE, elementType);
  const zero = module.declareConstant(OP.constantNull, elementType);

  const stores: Instruction[] = [];
  for (let first = 0; first < length; first += lanes) {
    const [index, pointer] = [module.newId(), module.newId()];
    stores.push(instruction(OP.iAdd, indexType, index, lane, module.declareConstant(OP.constant, indexType, first)));
    const write = [
      instruction(OP.accessChain, pointerType, pointer, variable, index),
      instruction(OP.store, pointer, zero),
    ];
    if (first + lanes <= length) {
      stores.push(...write);
      continue;
    }
    const [isInside, inside, after] = [module.newId(), module.newId(), module.newId()];
    stores.push(
      instruction(OP.uLessThan, boolType, isInside, index, lengthId),
      instruction(OP.selectionMerge, after, 0),
      instruction(OP.branchConditional, isInside, inside, after),
      instruction(OP.label, inside),
      ...write,
      instruction(OP.branch, after),
      instruction(OP.label, after),
    );
  }
  return stores;
}
