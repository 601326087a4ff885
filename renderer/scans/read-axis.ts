import { InputError, sentences } from '../../common/text/errors.js';
import { attempt } from '../../common/parameters/number-list.js';
import { parameterText, rangeText } from '../../common/parameters/parameter-text.js';
import { readScanValues, shownUnitOf } from '../../common/procedures/scan-values.js';
import type { ScanRequest } from '../../common/procedures/scans.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import { closestWord } from '../../common/text/suggest.js';
import { capitalised } from '../format.js';

export type Axis = ScanRequest['vary'][number];

const MAX_GUESSES = 3;
const MAX_VALUES_SHOWN = 4;

export interface AxisReading {
  /** With its units and in the usual spelling; as typed while it has a problem. */
  understood: Axis;
  count: number;
  /** The values, or what to type. */
  meaning?: string;
  pathProblem?: string;
  valuesProblem?: string;
}

/** By path, and numbers also by description, since only that calls a supply's voltage a bias. Experts' settings come last. */
export function pathsFound(typed: string, parameters: readonly ParameterInfo[]): string[] {
  const wanted = typed.trim().toLowerCase();
  const holds = (text: string): boolean => text.toLowerCase().includes(wanted);
  const byPath = parameters.filter(({ path }) => holds(path));
  const described = parameters.filter(({ type, description }) => type === 'number' && holds(description));
  const found = [...new Set([...byPath, ...described])];
  return found.sort((a, b) => Number(a.isExpert) - Number(b.isExpert)).map(({ path }) => path);
}

function unknown(path: string, parameters: readonly ParameterInfo[]): string {
  const closest = closestWord(
    path,
    parameters.map((known) => known.path),
  );
  const guesses = closest ? [closest] : pathsFound(path, parameters);
  const remedy = guesses.length > 0 ? `Try ${guesses.slice(0, MAX_GUESSES).join(' or ')}` : 'Choose one from the list';
  return sentences(`The setup has no parameter ${path}`, remedy);
}

/** What a parameter and its typed values mean, or what is wrong with them. */
export function readAxis(axis: Axis, parameters: readonly ParameterInfo[]): AxisReading {
  const [path, none] = [axis.path.trim(), { understood: axis, count: 0 }];
  const parameter = parameters.find((known) => known.path === path);
  if (!parameter) {
    const pathProblem = path !== '' && parameters.length > 0 ? unknown(path, parameters) : undefined;
    return { ...none, pathProblem, meaning: 'FROM:TO:STEP, or a list with commas' };
  }
  if (axis.values.trim() === '') {
    const range = parameter.choices?.join(', ') ?? rangeText(parameter);
    return { ...none, meaning: `Now ${parameterText(parameter.value, parameter.unit) || 'not set'}. ${range}` };
  }
  const unit = shownUnitOf(parameter);
  const reading = attempt(() => readScanValues(axis.values, parameter, unit ? [unit] : []));
  if (reading instanceof InputError)
    return { ...none, valuesProblem: sentences(capitalised(reading.problem), reading.remedy) };
  const found = reading.value.map((value) => parameterText(value, parameter.unit));
  return {
    understood: { path, values: reading.text },
    count: found.length,
    meaning: found.length > MAX_VALUES_SHOWN ? `${found[0]}, ${found[1]} … ${found.at(-1)}` : found.join(', '),
  };
}
