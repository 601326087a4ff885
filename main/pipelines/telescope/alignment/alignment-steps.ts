import type { AlignmentMethod, AlignmentReport, EtaChoice } from '../../../../common/planes/alignment.js';
import { RECORD_CHANNEL } from '../../../formats/raw/mcap-layout.js';
import { packetsIn } from '../../../formats/raw/packet-block.js';
import { RawFile } from '../../../formats/raw/raw-file.js';
import { readRunSummary } from '../../../formats/raw/read-run.js';
import type { RawPacket } from '../../../formats/raw/records.js';
import type { RunAlignmentTask } from '../../pixel-planes.js';
import { decodedHits } from '../decoded-hits.js';
import { telescopeSetupOf } from '../live-telescope.js';
import type { TelescopeSetup } from '../model.js';
import { HIT_PACKET_INPUT } from '../pipeline.js';
import { alignTelescope } from './align.js';
import { withEtaStep } from './eta/step.js';

/** About half a million MuPix hits. */
const SAMPLE_BYTES = 2 ** 23;

/** A sample does as well without a damaged chunk. */
const passOver = (): void => {};

/** The end of the run tells where the planes stand now. */
function lastPackets(file: RawFile, lastS = Infinity): RawPacket[] {
  const chunks = [...file.chunks(passOver)].filter(({ channel }) => channel !== RECORD_CHANNEL);
  let [first, bytes] = [chunks.length, 0];
  const ageS = (index: number): number => Number(chunks[chunks.length - 1].timeNs - chunks[index].timeNs) / 1e9;
  while (first > 0 && bytes < SAMPLE_BYTES && ageS(first - 1) < lastS) bytes += chunks[--first].dataBytes;
  return chunks.slice(first).flatMap((chunk) => [...packetsIn(file.data(chunk, passOver) ?? Buffer.of())]);
}

/** One fit, taken a step at a time. */
export class AlignmentSteps {
  private reports!: Iterator<AlignmentReport>;

  startOnHits(setup: TelescopeSetup, packets: Uint8Array[], method: AlignmentMethod, eta?: EtaChoice): void {
    const fit = alignTelescope(setup, HIT_PACKET_INPUT, packets, method);
    this.reports = withEtaStep(fit, { setup, packets: () => packets, method, eta });
  }

  startOnRun({ rawPath, setup: given, method, scope, eta, lastS }: RunAlignmentTask): void {
    const run = readRunSummary(rawPath);
    const setup = given ?? run.changes.at(-1)?.setup ?? run.setup;
    const packets = RawFile.read(rawPath, (file) => lastPackets(file, lastS));
    const hits = (): Iterable<Uint8Array> => decodedHits(setup, packets);
    const telescope = telescopeSetupOf(setup);
    const fit = alignTelescope(telescope, HIT_PACKET_INPUT, hits(), method, scope, 'latest');
    this.reports = withEtaStep(fit, { setup: telescope, packets: hits, method, eta });
  }

  /** The last report is the first whose status is not `running`. */
  step(): AlignmentReport {
    return this.reports.next().value as AlignmentReport;
  }
}
