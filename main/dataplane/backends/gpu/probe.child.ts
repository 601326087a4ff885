import { writeSync } from 'node:fs';
import { messageOf } from '../../../../common/text/errors.js';
import { findAdapter } from './adapter.js';

const found = await findAdapter().catch((error: unknown) => void writeSync(2, `${messageOf(error)}\n`));
writeSync(1, `\nadapter: ${found ? (found.software ? 'software' : 'hardware') : 'none'}\n`);
// Dawn would keep the process alive.
process.exit(0);
