import { parameterText, problemIn } from '../../common/parameters/parameter-text.js';
import type { ParameterInfo } from '../../common/parameters/parameters.js';

interface Change {
  path: string;
  from: string;
  to: string;
  /** What its field marks as faulty. The engine would take some such texts, as `200.000` for 200. */
  problem: string | undefined;
}

/** What has been entered, by path, beside the values in force. */
export function changesOf(parameters: ParameterInfo[], values: Partial<Record<string, string>>): Change[] {
  return parameters.flatMap((parameter) => {
    const { path, value, unit } = parameter;
    const to = values[path];
    return to === undefined ? [] : { path, from: parameterText(value, unit), to, problem: problemIn(to, parameter) };
  });
}
