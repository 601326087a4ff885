import { choiceArgument, type Command, CommandError, numberArgument } from '../../protocols/scpi/interpreter.js';
import { BINARY_BLOCK, OFF_STATES, SENSE_CURRENT, sharedCommands, SOURCE_VOLTAGE } from './keithley-shared-commands.js';
import { format, FUNCTIONS, type SourceMeter } from './source-meter.js';

const PROTECTIONS = [...[2, 5, 10, 20, 40, 60, 80, 100, 120, 140, 160, 180].map((stepV) => `PROT${stepV}`), 'NONE'];

function readingOf({ state, output, sensedV }: SourceMeter): number {
  if (state.sensed[0] !== 'CURR') return sensedV;
  const inUnits: Record<string, number> = {
    AMP: output.currentA,
    OHM: sensedV / output.currentA,
    WATT: sensedV * output.currentA,
  };
  return (inUnits[state.unit] - (state.isRelative ? state.offsetA : 0)) * (state.isMathOn ? state.mathFactor : 1);
}

function read(meter: SourceMeter, [, ...elements]: string[]): string {
  const { state, output, triggerModel } = meter;
  if (triggerModel.isRunning) throw new CommandError('-221');
  if (state.format !== 'ASC') return BINARY_BLOCK;
  const sourceV = state.readsBack ? meter.sensedV : output.settings.levelV;
  return (elements.length > 0 ? elements : ['READ'])
    .map((word) => format(choiceArgument(word, ['SOURce', 'READing']) === 'SOUR' ? sourceV : readingOf(meter)))
    .join(',');
}

/** A sweep is a trigger model, which switches the output on at its first point and runs beside other commands. */
function sweepCommands(meter: SourceMeter): Command[] {
  const { output, triggerModel, maxV } = meter;
  let points: { levelV: number; dwellS: number }[] = [];
  return [
    {
      header: ':SOURce[1]:SWEep:VOLTage:LINear',
      set: ([start, stop, count, delay = '0.1']) => {
        const [startV, stopV] = [start, stop].map((word) => numberArgument(word, -maxV, maxV));
        const [length, dwellS] = [numberArgument(count, 2, 1e4), numberArgument(delay, 1e-3, 1e4)];
        points = Array.from({ length }, (_, at) => ({
          levelV: startV + ((stopV - startV) * at) / (length - 1),
          dwellS,
        }));
      },
    },
    {
      header: ':INITiate[:IMMediate]',
      set: () => triggerModel.start(points, (levelV) => output.set({ levelV, isOn: true })),
    },
    { header: ':TRIGger:STATe', query: () => (triggerModel.isRunning ? 'RUNNING;RUNNING;3' : 'IDLE;IDLE;0') },
  ];
}

/** The 2450's own SCPI. */
export function commands2450(meter: SourceMeter): Command[] {
  return [
    ...sharedCommands(meter, `${SOURCE_VOLTAGE}:ILIMit`),
    ...sweepCommands(meter),
    meter.number(':SOURce[1]:CURRent:VLIMit[:LEVel]', 'voltageLimitV', 0.02, meter.maxV),
    meter.flag(`${SOURCE_VOLTAGE}:READ:BACK`, 'readsBack'),
    meter.number(`${SOURCE_VOLTAGE}:DELay`, 'sourceDelayS', 0, 1e4),
    meter.choice(':OUTPut[1]:VOLTage:SMODe', 'offState', OFF_STATES),
    meter.flag(`${SENSE_CURRENT}:RSENse`, 'isFourWire'),
    meter.choice(`${SENSE_CURRENT}:UNIT`, 'unit', ['AMP', 'OHM', 'WATT']),
    meter.number(`${SENSE_CURRENT}:RELative`, 'offsetA', -1.05, 1.05),
    meter.flag(`${SENSE_CURRENT}:RELative:STATe`, 'isRelative'),
    meter.flag(`${SENSE_CURRENT}:AVERage[:STATe]`, 'isAveraging'),
    meter.number('[:SENSe[1]]:COUNt', 'readingCount', 1, 300_000),
    meter.flag(':CALCulate[1]:CURRent[:DC]:MATH:STATe', 'isMathOn'),
    meter.number(':CALCulate[1]:CURRent[:DC]:MATH:MMFactor', 'mathFactor', -1e12, 1e12),
    {
      header: `${SOURCE_VOLTAGE}:PROTection[:LEVel]`,
      set: ([word]) => meter.change({ protectionV: Number(choiceArgument(word, PROTECTIONS).slice(4)) || Infinity }),
      query: () => (meter.state.protectionV === Infinity ? 'NONE' : `PROT${meter.state.protectionV}`),
    },
    {
      header: '[:SENSe[1]]:FUNCtion[:ON]',
      set: ([word]) => meter.change({ sensed: [choiceArgument(word, FUNCTIONS)] }),
      query: () => `"${meter.state.sensed[0]}:DC"`,
    },
    { header: ':READ', query: (words) => read(meter, words) },
    ...FUNCTIONS.map((name) => ({
      header: `:MEASure:${name}`,
      query: (words: string[]) => {
        meter.change({ sensed: [name.slice(0, 4)] });
        return read(meter, words);
      },
    })),
  ];
}
