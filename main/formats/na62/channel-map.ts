import { InputError } from '../../../common/text/errors.js';
import { type ChannelMap, CHANNELS, type Pmt } from '../../../common/rich/rich-lattice.js';
import { BadCell } from '../tables/bad-cell.js';
import { coordinateNames, CsvTable } from './csv-table.js';

const COLUMNS = {
  channel: { name: 'ro_channel', spellings: ['rochannel', 'channel', 'readoutchannel', 'rochannelid', 'channelid'] },
  flange: { name: 'flange', spellings: ['flange', 'disk', 'disc', 'side'] },
  x: { name: 'x_mm', spellings: coordinateNames('x') },
  y: { name: 'y_mm', spellings: coordinateNames('y') },
};

function flangeOf(table: CsvTable<keyof typeof COLUMNS>): 0 | 1 {
  const name = table.text('flange').trim();
  const flange = /^jura$/i.test(name)
    ? 0
    : /^sal[eè]ve$/i.test(name)
      ? 1
      : /\d/.test(name) && Number(table.digits('flange'));
  if (flange === 0 || flange === 1) return flange;
  throw new BadCell('is no flange', 'Give 0 for Jura or 1 for Salève');
}

/** A CSV with a row for each PMT. Positions are on the flange, before the mirror offset. A setup brings the `contents`. */
export function readChannelMap(path: string, contents?: string): ChannelMap {
  const table = new CsvTable(path, COLUMNS, contents);
  const lines = new Map<number, number>();
  const pmts: Pmt[] = [];
  table.forEachRow(() => {
    const channel = Number(table.digits('channel'));
    if (!Number.isInteger(channel) || channel < 0 || channel >= CHANNELS) {
      throw new BadCell(`is no channel from 0 to ${CHANNELS - 1}`, 'Give board × 512 + TDC × 32 + input');
    }
    if (lines.has(channel)) throw new BadCell(`is also on line ${lines.get(channel)}`, 'Keep one of the two');
    lines.set(channel, table.line);
    pmts.push({ channel, flange: flangeOf(table), xMm: table.positionMm('x'), yMm: table.positionMm('y') });
  });
  if (pmts.length === 0) throw new InputError(path, 'there is a header but no PMT', 'Check that it was copied in full');
  return pmts;
}
