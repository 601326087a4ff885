// Takes emulated runs through a whole engine, served on loopback with a console attached. Prints each run's accounts,
// latencies and emulator's lag as a line of JSON, and after several runs a line with their medians.
import { parseArgs } from 'node:util';
import { backendChoiceSchema } from '../common/trigger/trigger.js';
import { withLiveEngine } from './live/live-engine.js';
import { mediansOf } from './live/medians.js';
import { SCENARIOS } from './live/scenarios.js';

const USAGE = `Usage: live.js ${Object.keys(SCENARIOS).join('|')} [SECONDS] [PARAMETER=VALUE...] [--repeat N] [--backend NAME] [--no-console]`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    repeat: { type: 'string', default: '1' },
    backend: { type: 'string', default: 'auto' },
    'no-console': { type: 'boolean' },
  },
});
const [name, seconds, ...strays] = positionals.filter((word) => !word.includes('='));
const overrides = positionals.filter((word) => word.includes('=')).map((word) => word.split('=') as [string, string]);
const scenario = Object.hasOwn(SCENARIOS, name) ? SCENARIOS[name] : undefined;
const durationS = Number((seconds as string | undefined) ?? scenario?.durationS);
const backend = backendChoiceSchema.safeParse(options.backend).data;
const runs = Number(options.repeat);

if (scenario && backend && durationS > 0 && Number.isInteger(runs) && runs > 0 && strays.length === 0) {
  await withLiveEngine({ backend, hasConsole: !options['no-console'] }, async (engine) => {
    await engine.load(scenario.preset, { ...scenario.settings, ...Object.fromEntries(overrides) });
    const reports = [];
    while (reports.length < runs) {
      reports.push(await engine.takeRun(durationS));
      console.log(JSON.stringify(reports.at(-1)));
    }
    if (runs > 1) console.log(JSON.stringify({ ...(mediansOf(reports) as object), run: 'median' }));
  });
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
