import { type Command, Option } from 'commander';
import { scanTable } from '../../../common/procedures/scan-table.js';
import { MAX_SCAN_POINTS, reanalysisText, type Scan } from '../../../common/procedures/scans.js';
import { catchInterruption } from '../terminal/interruption.js';
import { optionsOf, wholeNumber } from '../options/options.js';
import { printNote, printResult } from '../terminal/output.js';
import { forceOption } from '../options/run-options.js';
import { scanJson, scansText, scanText } from './scan-result.js';
import { exportTable, type TableFileOptions } from '../terminal/table-file.js';
import { type Api, withEngine } from '../engine/with-engine.js';
import { followScan, reportScan } from './scan.js';

type Options = TableFileOptions & { powerUp?: boolean; reanalyzed?: boolean };
type Act = (api: Api, id: number, force: boolean | undefined, point: number | undefined) => Promise<unknown>;

const reanalyzedOption = (): Option => new Option('--reanalyzed', "the results of each point's newest re-analysis");

async function read(api: Api, id: number, { reanalyzed }: Options): Promise<Scan> {
  const scan = await api.scans.get.query({ id, results: reanalyzed ? 'reanalysed' : 'online' });
  if (reanalyzed && !reanalysisText(scan)) printNote('No point has been re-analysed, so these are the online results.');
  return scan;
}

async function show(api: Api, id: number, options: Options): Promise<void> {
  const scan = await read(api, id, options);
  printResult(options, scanJson(scan), () => scanText(scan));
}

export function addScans(program: Command): void {
  const scans = program.command('scans').description('list, show, export and steer scans');
  const list = scans
    .command('list', { isDefault: true })
    .description('list the scans, oldest first')
    .action(() =>
      withEngine(optionsOf(list), 'brief', async (api) => {
        const listed = (await api.scans.list.query()).reverse();
        const json = listed.map(({ id, createdAtMs, ...rest }) => ({
          scan: id,
          ...rest,
          added_at: new Date(createdAtMs),
        }));
        printResult(optionsOf(list), json, () => scansText(listed));
      }),
    );
  const ofScan = (name: string, description: string): Command =>
    scans.command(name).description(description).argument('<scan>', 'its number', wholeNumber(1, 1e9));

  const shown = ofScan('show', "print a scan's points and its proposed working point")
    .addOption(reanalyzedOption())
    .action((id: number) => withEngine(optionsOf(shown), 'brief', (api) => show(api, id, optionsOf(shown))));
  const exported = ofScan('export', 'write a row for each point, with every result')
    .option('-o, --out <path>', 'a .csv or .json file')
    .option('--force', 'replace a file that exists')
    .addOption(reanalyzedOption())
    .action((id: number) => {
      const options = optionsOf<Options>(exported);
      return withEngine(options, 'brief', async (api) =>
        exportTable(scanTable(await read(api, id, options)), `scan-${id}.csv`, options),
      );
    });

  /** With `follows`, the command stays until the scan has ended. */
  const steer = (command: Command, follows: boolean, act: Act): void =>
    void command.addOption(forceOption()).action(() => {
      const options = optionsOf<Options>(command);
      const [id, point] = command.processedArgs as [number, number | undefined];
      const index = point === undefined ? undefined : point - 1;
      const interruption = catchInterruption();
      return withEngine(options, 'served', async (api) => {
        await act(api, id, options.force, index);
        if (!follows) return show(api, id, options);
        reportScan(options, await followScan(api, id, interruption), interruption, index);
      });
    });
  const pointNumber = wholeNumber(1, MAX_SCAN_POINTS);
  steer(ofScan('pause', 'stop the run, and hold the scan'), false, (api, id, force) =>
    api.scans.pause.mutate({ id, force }),
  );
  steer(
    ofScan('resume', 'go on at the first pending point; clears an error, and switches the supplies on'),
    true,
    async (api, id, force) => {
      const changes = await api.scans.changesSince.query({ id });
      await api.scans.resume.mutate({ id, force });
      if (changes) printNote(`warning: ${changes}`);
    },
  );
  steer(ofScan('abort', 'end a scan, and restore the settings'), false, (api, id, force) =>
    api.scans.abort.mutate({ id, force }),
  );
  steer(
    ofScan('skip', 'leave out a point').argument('[point]', 'from 1; by default the one being taken', pointNumber),
    false,
    (api, id, force, point) => api.scans.skip.mutate({ id, force, point }),
  );
  const retake = ofScan('retake', 'take a point again')
    .argument('<point>', 'from 1', pointNumber)
    .option('--power-up', 'if need be, clear an error and switch the supplies on');
  steer(retake, true, (api, id, force, point) =>
    api.scans.retake.mutate({ id, force, point: point!, powerUp: optionsOf<Options>(retake).powerUp }),
  );
}
