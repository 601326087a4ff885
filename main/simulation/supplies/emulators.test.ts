import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { ScpiServer } from '../../protocols/scpi/server.js';
import { Hmp4040Emulator } from './hmp4040-emulator.js';
import { KeithleyEmulator } from './keithley-emulator.js';
import { resistorLoad, sensorLoad } from './loads.js';

const python = ['/usr/bin/python3', 'python3'].find((name) => spawnSync(name, ['-c', 'import pyvisa_py']).status === 0);

const CLIENT = `
import json, sys, pyvisa
port, ending, lines = json.loads(sys.argv[1])
instrument = pyvisa.ResourceManager('@py').open_resource(
    f'TCPIP0::127.0.0.1::{port}::SOCKET', read_termination=ending, write_termination=ending, timeout=20000)
replies = []
for line in lines:
    if '?' in line: replies.append(instrument.query(line))
    else: instrument.write(line)
print(json.dumps(replies))
`;

async function askWithPyvisa(emulator: ScpiServer, lines: string[], ending = '\n'): Promise<string[]> {
  onTestFinished(() => emulator.close());
  const job = JSON.stringify([await emulator.listen(), ending, lines]);
  return JSON.parse((await promisify(execFile)(python!, ['-c', CLIENT, job])).stdout);
}

const numbers = (reply: string): number[] => reply.split(/[,;]/).map(Number);

describe('driven by PyVISA', { timeout: 60_000 }, () => {
  const absent = 'PyVISA is not installed (Debian: python3-pyvisa-py)';

  it('a 2450 sources, clamps and refuses the 2400 commands', async ({ skip }) => {
    skip(!python, absent);
    const emulator = new KeithleyEmulator({ kind: 'keithley-2450', load: resistorLoad(1e7) });
    const replies = await askWithPyvisa(emulator, [
      '*idn?',
      'source1:voltage:ilimit:level 5e-6;:SOUR:VOLT -20;:OUTPut:STATe on',
      'READ? "defbuffer1", SOURce, READing',
      ':sour:volt:lev:imm:ampl -80',
      'SOUR:VOLT:LEV?;ILIM:TRIP?;:MEAS:VOLT?',
      ':SENS:CURR:PROT 1e-3',
      'SOUR:VOLT 300',
      'SYST:ERR?;:SYSTem:ERRor:NEXT?;:syst:err?',
    ]);
    expect(replies[0]).toContain('MODEL 2450');
    expect(replies.slice(1, 3).map(numbers)).toEqual([
      [-20, -2e-6],
      [-80, 1, -50],
    ]);
    expect(replies[3]).toBe('-113,"Undefined header";-222,"Data out of range";0,"No error"');
    expect(emulator.output.voltageV).toBeCloseTo(-50);
  });

  it('a 2410 reads only with its output on', async ({ skip }) => {
    skip(!python, absent);
    const emulator = new KeithleyEmulator({ kind: 'keithley-2410', load: resistorLoad(1e8) });
    const setUp = ['SOUR:FUNC VOLT', ':SENS:CURR:PROT:LEV 1e-5', ':SOUR:VOLT:LEV -500', ':FORM:ELEM CURR, VOLT'];
    const lines = [...setUp, '*OPC?;:READ?', 'SYST:ERR?', ':OUTP ON', ':READ?', ':SENS:CURR:PROT:TRIP?'];
    expect(await askWithPyvisa(emulator, lines, '\r\n')).toEqual([
      '1',
      '803,"Not permitted with OUTPUT off"',
      '-5.000000E+2,-5.000000E-6',
      '0',
    ]);
  });

  it('an HMP4040 keeps its channels apart', async ({ skip }) => {
    skip(!python, absent);
    const emulator = new Hmp4040Emulator({ loads: [resistorLoad(10), resistorLoad(2)] });
    const replies = await askWithPyvisa(emulator, [
      'INST:NSEL 1;:VOLT 5;CURR 1;OUTP:STAT 1',
      'instrument out2;:source:voltage 3;current 0.5;:output on',
      'MEAS:VOLT?;CURR?',
      'INST OUTP1;:MEASure:SCALar:CURRent:DC?;:SYST:ERR?',
    ]);
    expect(replies).toEqual(['1.000;0.5000', '0.5000;0,"No error"']);
  });
});

it("a sensor's leakage doubles in about 8 K, soars at breakdown and flows freely forwards", () => {
  const at = (voltageV: number, temperatureDegC = 20): number => sensorLoad(() => ({ temperatureDegC }))(voltageV);
  expect(at(-60, 28) / at(-60)).toBeCloseTo(2, 1);
  expect(at(-100) / at(-85)).toBeGreaterThan(1000);
  expect(at(5)).toBeGreaterThan(1e-4);
});

describe('what the manuals warn of', () => {
  const keithley = (options = {}) =>
    new KeithleyEmulator({ kind: 'keithley-2410', load: resistorLoad(1e9), ...options });
  const voltagesOf = ({ output }: KeithleyEmulator) => output.history.map(({ voltageV }) => voltageV);

  it.each([
    [':SOUR:VOLT:STAR -100;STOP -300;MODE SWE;:TRIG:COUN 3', [-100, -200, -300, -10]],
    [':SOUR:LIST:VOLT 50,-400;:SOUR:VOLT:MODE LIST;:TRIG:COUN 2;:ARM:COUN 2', [50, -400, 50, -400, -10]],
    [':SOUR:CLE:AUTO ON', [0]],
  ])('after %s, a reading moves the output', (left, voltagesV) => {
    const emulator = keithley();
    emulator.run(`:SOUR:VOLT -10;:OUTP ON;${left};:READ?`);
    expect(voltagesOf(emulator).slice(2)).toEqual(voltagesV);
  });

  it('a sensor on the rear has no voltage, although the front reads right, and changing over switches off', () => {
    const emulator = keithley({ wiredTo: 'rear' });
    const reading = emulator.run(':FORM:ELEM VOLT,CURR;:SOUR:VOLT -85;:OUTP ON;:READ?')!;
    expect([numbers(reading), emulator.output.voltageV]).toEqual([[-85, 0], 0]);
    expect(emulator.run(':ROUT:TERM REAR;:OUTP?')).toBe('0');
  });

  it("a 2410's protection rounds down to its steps, and is all that holds back open sense leads", () => {
    const emulator = keithley();
    emulator.run(':SOUR:VOLT:PROT 90;:SYST:RSEN ON;:SOUR:VOLT -1;:OUTP ON');
    expect(emulator.output.voltageV).toBe(-40);
  });

  it('a fixed measure range refuses a compliance far below it', () => {
    const emulator = keithley();
    emulator.run(':SENS:CURR:RANG 0.01;:SENS:CURR:PROT 1e-6');
    expect(emulator.run('SYST:ERR?')).toBe('822,"Too small for sense range"');
  });

  it('OUTP:STAT on one channel of an HMP4040 powers every activated one', () => {
    const emulator = new Hmp4040Emulator({ loads: [] });
    emulator.run('INST:NSEL 2;:VOLT 12;:OUTP:SEL 1');
    expect(emulator.outputs[1].voltageV).toBe(0);
    emulator.run('INST:NSEL 1;:OUTP:STAT 1');
    expect(emulator.outputs[1].voltageV).toBe(12);
  });
});
