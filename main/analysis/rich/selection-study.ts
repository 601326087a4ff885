import { type SelectionFlag, type RichSettings, THESIS_CUTS } from '../../../common/rich/rich.js';
import { reconstructEvents } from './reconstruct.js';
import { DECAY_NAMES, type DecayName } from '../../simulation/rich/decays.js';
import { type GeneratedEvent, KaonGenerator } from '../../simulation/rich/generator.js';
import type { Backend } from '../../dataplane/backends/backend.js';

const THESIS_SAMPLE = 10_000;

interface Step {
  name: string;
  /** Those that this step adds to the steps before it. */
  conditions: SelectionFlag[];
  /** Events of 10,000 in Pantaleo's table, in the order of `DECAY_NAMES`. */
  thesis: number[];
}

/** `generated`: every decay counts, and those outside the acceptance fail. `usable`: see `usableSample`. */
const TABLES: { table: string; title: string; sample: 'generated' | 'usable'; steps: Step[] }[] = [
  {
    table: '6.2',
    title: 'Geometrical acceptance',
    sample: 'generated',
    steps: [{ name: 'acceptance', conditions: [], thesis: [3414, 1753, 3223, 2237, 2429, 1979] }],
  },
  {
    table: '6.3',
    title: 'Standard level 0, after the acceptance',
    sample: 'generated',
    steps: [
      { name: 'CHOD', conditions: ['chod'], thesis: [3410, 1748, 3219, 1210, 1177, 1114] },
      { name: 'RICH', conditions: ['richHits'], thesis: [2921, 1709, 2765, 364, 389, 403] },
      { name: 'MUV3', conditions: ['muv3'], thesis: [2824, 21, 2714, 1, 15, 1] },
    ],
  },
  {
    table: '6.4',
    title: 'First conditions of the ring trigger',
    sample: 'usable',
    steps: [
      { name: 'hits', conditions: ['hits'], thesis: [9897, 4012, 5628, 1087, 1058, 1223] },
      { name: 'rings', conditions: ['rings'], thesis: [3409, 1096, 2249, 515, 324, 395] },
    ],
  },
  {
    table: '6.5',
    title: 'Ring trigger',
    sample: 'usable',
    steps: [
      { name: 'rings', conditions: ['hits', 'rings'], thesis: [3409, 724, 477, 171, 381, 216] },
      { name: 'accepted', conditions: ['accepted'], thesis: [1236, 207, 153, 40, 128, 40] },
    ],
  },
  {
    table: '6.6',
    title: 'Ring trigger after the standard level 0',
    sample: 'usable',
    steps: [
      { name: 'rings', conditions: ['level0', 'hits', 'rings'], thesis: [2604, 66, 336, 4, 13, 0] },
      { name: 'accepted', conditions: ['accepted'], thesis: [864, 13, 109, 1, 2, 0] },
    ],
  },
];

export interface SelectionTable {
  table: string;
  title: string;
  steps: string[];
  /** Fractions left after each step: in the thesis, here with its cuts, and here with the settings given. */
  rows: { decay: DecayName; thesis: number[]; thesisCuts: number[]; settings?: number[] }[];
}

type Outcome = Record<SelectionFlag, boolean>;

/** As in the thesis, the signal leaves enough hits on every track; backgrounds are in the geometrical acceptance. */
const usableSample = (decay: DecayName): 'accepted' | 'geometrical' =>
  decay === 'signal' ? 'accepted' : 'geometrical';

/** The equivalents of tables 6.2 to 6.6 of Pantaleo's thesis, from `events` decays of each kind. */
export async function selectionTables(options: {
  events: number;
  seed: number;
  settings: RichSettings;
  backend: Backend;
}): Promise<SelectionTable[]> {
  const { events, seed, backend } = options;
  const settings: RichSettings = { ...options.settings, trigger: 'rings' };
  const outcomes = async (sample: GeneratedEvent[], cuts: Partial<RichSettings>): Promise<Outcome[]> => {
    const all: Outcome[] = [];
    await reconstructEvents(sample, { settings: { ...settings, ...cuts }, backend }, (result) =>
      all.push(result.conditions),
    );
    return all;
  };
  const survivors = (steps: Step[], sample: Outcome[]): number[] => {
    let left = sample;
    return steps.map(({ conditions }) => {
      left = left.filter((outcome) => conditions.every((condition) => outcome[condition]));
      return left.length / events;
    });
  };

  const tables = TABLES.map(({ table, title, steps }): SelectionTable => ({
    table,
    title,
    steps: steps.map(({ name }) => name),
    rows: [],
  }));
  const generator = new KaonGenerator({ seed, settings });
  for (const [row, decay] of DECAY_NAMES.entries()) {
    const generated = Array.from({ length: events }, () => generator.next(decay)).filter(
      (event) => event.isInAcceptance,
    );
    const usable = Array.from({ length: events }, () => generator.next(decay, usableSample(decay)));
    const withThesisCuts = {
      generated: await outcomes(generated, THESIS_CUTS),
      usable: await outcomes(usable, THESIS_CUTS),
    };
    const withSettings = await outcomes(usable, {});
    TABLES.forEach(({ sample, steps }, index) => {
      tables[index].rows.push({
        decay,
        thesis: steps.map(({ thesis }) => thesis[row] / THESIS_SAMPLE),
        thesisCuts: survivors(steps, withThesisCuts[sample]),
        settings: sample === 'usable' ? survivors(steps, withSettings) : undefined,
      });
    });
  }
  return tables;
}
