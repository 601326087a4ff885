import { writeSync } from 'node:fs';
import { messageOf } from '../../../../common/text/errors.js';
import { bestAdapter, createInstance } from '../vulkan/adapters.js';
import { findAdapter } from './adapter.js';

const kindOf = ({ software }: { software: boolean }): string => (software ? 'software' : 'hardware');

// Vulkan's answer comes first, since a Dawn that does not suit this system may end the process.
try {
  writeSync(1, `\nvulkan: ${kindOf(bestAdapter(createInstance()))}\n`);
} catch (error) {
  writeSync(1, `\nvulkan: none ${messageOf(error)}\n`);
}
const found = await findAdapter().catch((error: unknown) => void writeSync(2, `${messageOf(error)}\n`));
writeSync(1, `\nadapter: ${found ? kindOf(found) : 'none'}\n`);
// Dawn would keep the process alive.
process.exit(0);
