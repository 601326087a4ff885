import type { Box } from '../../common/plots/figure-inks.js';
import { fractionOf, type Scale } from '../../common/plots/figure.js';
import { FONT_FAMILY, MAP_COLOURS, type Palette } from '../../common/plots/palette.js';
import { tickLabel, ticksOf } from '../../common/plots/ticks.js';

export function drawColourBar(
  context: CanvasRenderingContext2D,
  box: Box,
  z: Scale,
  palette: Palette,
  remPx: number,
): void {
  const left = box.left + box.width + 0.5 * remPx;
  const bottom = box.top + box.height;
  const gradient = context.createLinearGradient(0, bottom, 0, box.top);
  MAP_COLOURS.forEach((colour, stop) => gradient.addColorStop(stop / (MAP_COLOURS.length - 1), colour));
  context.fillStyle = gradient;
  context.fillRect(left, box.top, 0.6 * remPx, box.height);

  context.fillStyle = palette.text;
  context.font = `${Math.round(0.75 * remPx)}px ${FONT_FAMILY}`;
  context.textAlign = 'left';
  context.textBaseline = 'middle';
  for (const tick of ticksOf(z, 4)) {
    context.fillText(tickLabel(z, tick), left + 0.85 * remPx, bottom - fractionOf(z, tick) * box.height);
  }
  context.save();
  context.translate(left + 3.6 * remPx, box.top + box.height / 2);
  context.rotate(-Math.PI / 2);
  context.textAlign = 'center';
  context.fillText(z.title, 0, 0);
  context.restore();
}
