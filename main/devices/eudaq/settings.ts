import { z } from 'zod';
import { buildingSchema } from '../../../common/eudaq/eudaq.js';
import { count, type ParameterMeta } from '../../../common/parameters/parameters.js';
import { componentsOf, type Configuration, parseConfiguration } from '../../formats/eudaq/configuration.js';

const LOOPBACK = '127.0.0.1';
const RUN_CONTROL_PORT = 44_000;

const described = <Schema extends z.ZodType>(schema: Schema, meta: ParameterMeta): Schema => schema.meta({ ...meta });
const file = (description: string): z.ZodString => described(z.string().min(1), { description, isFile: true });
const host = (description: string): z.ZodDefault<z.ZodString> =>
  described(z.string().min(1), { description, isExpert: true }).default(LOOPBACK);
const componentName = z.string().regex(/^[!-~]{1,100}$/, 'Use up to 100 ASCII characters, without spaces');

const eventShape = {
  decoders: described(z.array(z.string().min(1)), {
    description: 'Scripts that decode further kinds of event',
    isFile: true,
    isExpert: true,
  }).default([]),
  ...buildingSchema.shape,
};

export const runControlSchema = z.strictObject({
  host: host('The address of this computer that components dial; 0.0.0.0 for all of them'),
  port: count(1, 65_535, 'The TCP port that they dial').default(RUN_CONTROL_PORT),
  dataPort: count(0, 65_535, 'The TCP port for their events; 0 takes any free one').default(0),
  logPort: count(0, 65_535, 'The TCP port for their logs; 0 takes any free one').default(0),
  initFile: file("EUDAQ's .ini file").optional(),
  configFile: file("EUDAQ's .conf file. Its keys become parameters: COMPONENT.KEY"),
  components: z
    .array(componentName)
    .describe("Those that a run needs; the .conf file's producers if not set")
    .optional(),
  logLevel: z.enum(['info', 'warning', 'error']).describe('The least severe messages to log').default('info'),
  ...eventShape,
});
export type RunControlSettings = z.output<typeof runControlSchema>;

export const monitorSchema = z.strictObject({
  host: host('Where euRun runs'),
  port: count(1, 65_535, 'Its TCP port').default(RUN_CONTROL_PORT),
  monitorName: componentName.describe("What the collector's EUDAQ_MN calls this monitor").default('beamdesk'),
  dataHost: host('The address of this computer that the collector dials'),
  dataPort: count(0, 65_535, 'The TCP port for its events; 0 takes any free one').default(0),
  ...eventShape,
});
export type MonitorSettings = z.output<typeof monitorSchema>;

export const followerSchema = z.strictObject({
  path: z.string().min(1).describe('The full path of a .raw file, or of a folder whose newest one is followed'),
  from: z.enum(['start', 'end']).describe('Where in the file a run begins to read').default('start'),
  ...eventShape,
});
export type FollowerSettings = z.output<typeof followerSchema>;

/** Decimals that a double holds. EUDAQ reads a leading zero as octal. */
const isPlainNumber = (text: string): boolean =>
  /^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;

const typed = (text: string): number | string => (isPlainNumber(text) ? Number(text) : text);
const isUsableKey = (key: string): boolean => key !== '' && !(key in Object.prototype);

/** The sections of a .conf file, each with the name of its table in the setup. */
export function componentTables(
  sections: Configuration,
): (ReturnType<typeof componentsOf>[number] & { table: string })[] {
  const own = Object.keys(runControlSchema.shape).map((key) => key.toLowerCase());
  const taken = new Set(['kind', 'patience', 'timetolerance', 'timeoffsets', ...own]);
  return componentsOf(sections).map((component) => {
    const { type, name } = component;
    const folded = name.toLowerCase().replaceAll('_', '');
    const table = taken.has(folded) || !isUsableKey(name) ? `${type}_${name}` : name;
    taken.add(folded);
    return { ...component, table };
  });
}

/** A table for each component, whose keys and defaults are those of the .conf file. */
export function componentShape(configText: string): z.ZodRawShape {
  const tables = componentTables(parseConfiguration(configText)).map(({ type, name, table, keys }) => {
    const meta = { description: `Of [${type}.${name}]`, isVerbatim: true };
    const fields = [...keys]
      .filter(([key]) => isUsableKey(key))
      .map(([key, text]) => {
        const line = z.string().regex(/^[^\0\n\r]*$/, 'Write it on one line');
        return [
          key,
          isPlainNumber(text) ? described(z.number(), meta).default(Number(text)) : described(line, meta).default(text),
        ];
      });
    return [table, described(z.strictObject(Object.fromEntries(fields) as z.ZodRawShape), meta).prefault({})];
  });
  return Object.fromEntries(tables) as z.ZodRawShape;
}

/** The .conf file with the setup's changes. A value that is unchanged keeps its spelling. */
export function configurationOf(settings: RunControlSettings, files: Record<string, string>): Configuration {
  const sections = parseConfiguration(files[settings.configFile]);
  for (const { table, keys } of componentTables(sections)) {
    const values = (settings as Record<string, unknown>)[table] as Record<string, number | string>;
    for (const [key, value] of Object.entries(values))
      if (value !== typed(keys.get(key)!)) keys.set(key, String(value));
  }
  return sections;
}

export function parameterValues(keys: Map<string, string>): [key: string, value: number | string][] {
  return [...keys].filter(([key]) => isUsableKey(key)).map(([key, text]) => [key, typed(text)]);
}
