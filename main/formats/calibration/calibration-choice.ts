import { isCoefficientList } from './coefficients.js';

/** What `--calibration` says. Without a path or coefficients, it takes a calibration away. */
export interface CalibrationChoice {
  plane?: string;
  path?: string;
  coefficients?: string;
}

/** `[PLANE=]FILE`, `[PLANE=]gain=60,offset=800` or `[PLANE=]none`. A colon may stand before the coefficients. */
export function calibrationChoiceOf(typed: string): CalibrationChoice {
  const text = typed.trim();
  if (isCoefficientList(text)) return { coefficients: text };
  const [, owner, list = ''] = /^([^=]+?)\s*[:=](.*)$/.exec(text) ?? [];
  if (isCoefficientList(list)) return { plane: owner, coefficients: list };
  // A folder's name may hold an equals sign too.
  const [, plane, path = text] = /^([^=/\\]+?)\s*=\s*(.*)$/.exec(text) ?? [];
  return path === 'none' ? { plane } : { plane, path };
}

/** The same choice with another path, if it has one. */
export function withCalibrationPath(typed: string, change: (path: string) => string): string {
  const { plane, path } = calibrationChoiceOf(typed);
  return path ? `${plane === undefined ? '' : `${plane}=`}${change(path)}` : typed;
}
