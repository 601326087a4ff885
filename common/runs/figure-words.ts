// What a plane's figure needs said beside its stored title and value.
import { figureValue, type RunFigure } from './figures.js';

const CHARGES = ['charge_mpv', 'charge_width', 'charge_mean', 'seed_charge_mpv'];

/** By a figure's name: the one that has a value whenever there are data, and what a gap beside that means. */
const GAPS: Partial<Record<string, [witness: string, text: string]>> = {
  charge_mpv: ['charge_mean', 'no fit'],
  charge_width: ['charge_mean', 'no fit'],
  seed_charge_mpv: ['charge_mean', 'no fit'],
  time_resolution: ['time_mean', 'no fit'],
  corrected_time_resolution: ['time_mean', 'no fit'],
  resolution_x: ['pointing_x', 'not resolved'],
  resolution_y: ['pointing_y', 'not resolved'],
};

const nameOf = (id: string): string => id.slice(id.lastIndexOf('.') + 1);

export const isUncalibratedCharge = ({ id, unit }: RunFigure): boolean => unit === '' && CHARGES.includes(nameOf(id));

export function figureTitle(figure: RunFigure): string {
  if (isUncalibratedCharge(figure)) return `${figure.title}, as read out`;
  return nameOf(figure.id) === 'cluster_size' ? `${figure.title}, with or without a track` : figure.title;
}

/** What stands in place of a figure that has no value. */
export function gapText(figures: readonly RunFigure[], id: string): string {
  const [witness, text] = GAPS[nameOf(id)] ?? [];
  const hasData = witness && figureValue(figures, id.replace(/[^.]+$/, witness)) !== null;
  return (hasData && figureValue(figures, id) === null && text) || 'no data';
}
