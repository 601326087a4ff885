import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { InputError } from '../../../common/text/errors.js';
import { parameterText } from '../../../common/parameters/parameter-text.js';
import { tuningTable } from '../../../common/procedures/tuning-report.js';
import {
  noisyPixels,
  type Tuning,
  tuningFields,
  type TuningKind,
  type TuningRequest,
  tuningRequestSchema,
  TUNINGS,
} from '../../../common/procedures/tuning.js';
import { typeOf, unwrapped } from '../../formats/toml/fields.js';
import { CommandFailure, EXIT } from '../terminal/exit.js';
import { catchInterruption } from '../terminal/interruption.js';
import { openSetup } from '../engine/open-setup.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { Progress } from '../terminal/progress.js';
import { quantityOption, repeated } from '../options/quantity-option.js';
import { changeOf, forceOption } from '../options/run-options.js';
import { exportTable, type TableFileOptions } from '../terminal/table-file.js';
import { tuningJson, tuningListingJson, tuningsText, tuningText } from './tuning-result.js';
import { type Api, withEngine } from '../engine/with-engine.js';

const POLL_MS = 200;

interface Options extends TableFileOptions {
  setup?: string;
  set?: string[];
  accept?: boolean;
  mask?: 'chip' | 'analysis';
}

const maskOption = (): Option =>
  new Option('--mask <kind>', 'which mask a noise scan adds to').choices(['chip', 'analysis']);

function requestOf(kind: TuningKind, command: Command): TuningRequest {
  const entries = tuningFields(kind).map(({ key, name, schema }) => {
    const text = command.getOptionValue(new Option(`--${name}`).attributeName()) as string | undefined;
    return [
      key,
      typeOf(unwrapped(schema).schema) === 'text' ? text || undefined : quantityOption(`--${name}`, text, schema),
    ];
  });
  return tuningRequestSchema.parse({ kind, ...Object.fromEntries(entries) });
}

async function follow(api: Api, id: number, interruption: AbortSignal): Promise<Tuning> {
  const progress = new Progress();
  for (;;) {
    const { procedure } = await api.control.snapshot.query();
    if (procedure?.kind !== 'tuning' || procedure.id !== id) return api.tunings.get.query({ id });
    progress.note(`${procedure.step}...`);
    // How it ended is in the tuning's record.
    if (interruption.aborted) await api.tunings.abort.mutate({ force: true }).catch(() => {});
    else await sleep(POLL_MS);
  }
}

async function tune(request: TuningRequest, options: Options): Promise<void> {
  const changes = (options.set ?? []).map(changeOf);
  const interruption = catchInterruption();
  const tuning = await withEngine(options, 'served', async (api) => {
    await api.control.take.mutate({ force: options.force });
    await openSetup(api, options.setup, changes);
    const { id } = await api.tunings.start.mutate({ request });
    const ended = await follow(api, id, interruption);
    const { result } = ended;
    const isQuiet =
      request.kind === 'noise' && result?.kind === 'noise' && noisyPixels(result, request.maxRateHz).length === 0;
    if (!options.accept || ended.status !== 'complete' || isQuiet) return ended;
    await api.tunings.accept.mutate({ id, mask: options.mask });
    return api.tunings.get.query({ id });
  });
  printResult(options, tuningJson(tuning), () => tuningText(tuning));
  if (tuning.status === 'complete') return;
  throw new CommandFailure(
    `Tuning ${tuning.id}: ${tuning.problem}`,
    interruption.aborted ? EXIT.interrupted : EXIT.failure,
  );
}

export function addTune(program: Command): void {
  const parent = program
    .command('tune')
    .description('measure noise, S-curves, an IV curve or time offsets, or trim a sensor');
  for (const kind of Object.keys(TUNINGS) as TuningKind[]) {
    const command = parent
      .command(kind)
      .description(TUNINGS[kind].does)
      .option('--setup <setup>', 'a preset or a TOML file; if left out, the setup used last')
      .option('--set <path=value>', 'change a parameter first; may be repeated', repeated);
    for (const { name, schema } of tuningFields(kind)) {
      const { description, unit } = unwrapped(schema).meta;
      const fallback = parameterText(schema.parse(undefined) as number | undefined, unit);
      command.option(`--${name} <value>`, `${description}${fallback && ` (default: ${fallback})`}`);
    }
    if (kind !== 's-curves' && kind !== 'iv') command.option('--accept', 'take the result into the setup');
    if (kind === 'noise') command.addOption(maskOption());
    command.addOption(forceOption()).action(() => tune(requestOf(kind, command), optionsOf<Options>(command)));
  }
}

export function addTunings(program: Command): void {
  const tunings = program.command('tunings').description('list, show, export, accept and roll back tunings');
  const list = tunings
    .command('list', { isDefault: true })
    .description('list the tunings, oldest first')
    .action(() =>
      withEngine(optionsOf(list), 'brief', async (api) => {
        const listed = (await api.tunings.list.query()).reverse();
        printResult(optionsOf(list), listed.map(tuningListingJson), () => tuningsText(listed));
      }),
    );
  const add = (
    name: string,
    description: string,
    act: (api: Api, id: number, options: Options) => Promise<void>,
  ): Command => {
    const command = tunings
      .command(name)
      .description(description)
      .argument('<tuning>', 'its number', wholeNumber(1, 1e9));
    return command.action((id: number) =>
      withEngine(optionsOf(command), 'brief', (api) => act(api, id, optionsOf(command))),
    );
  };
  const show = async (api: Api, id: number, options: Options): Promise<void> => {
    const tuning = await api.tunings.get.query({ id });
    printResult(options, tuningJson(tuning), () => tuningText(tuning));
  };
  add('show', "print a tuning's result", show);
  add('export', 'write a row for each pixel, voltage or plane', async (api, id, options) => {
    const { result, status } = await api.tunings.get.query({ id });
    if (!result) throw new InputError(`tuning ${id}`, `it has no result (${status})`, 'Choose one that is complete');
    exportTable(tuningTable(result), `tuning-${id}.csv`, options);
  })
    .option('-o, --out <path>', 'a .csv or .json file')
    .option('--force', 'replace a file that exists');
  add('accept', 'take its mask, trims or time offsets into the setup', (api, id, options) =>
    api.tunings.accept.mutate({ id, mask: options.mask, force: options.force }).then(() => show(api, id, options)),
  )
    .addOption(maskOption())
    .addOption(forceOption());
  add('roll-back', 'take an accepted tuning out of the setup again', async (api, id, options) => {
    const { note } = await api.tunings.rollBack.mutate({ id, force: options.force });
    if (note) printNote(note);
    await show(api, id, options);
  }).addOption(forceOption());
}
