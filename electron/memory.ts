import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';

const MAX_WINDOWS = 20;
/** This much of a window's top edge must lie on a screen for a person to grab it. */
const GRIP_PX = 60;

const boundsSchema = z.object({ x: z.int(), y: z.int(), width: z.int().min(1), height: z.int().min(1) });
export type Bounds = z.output<typeof boundsSchema>;

const placeSchema = z.object({
  /** The address's fragment, without the token: `view=alarms`. */
  route: z.string(),
  bounds: boundsSchema.optional(),
  isMaximized: z.boolean().optional(),
});
export type WindowPlace = z.output<typeof placeSchema>;

const memorySchema = z.object({
  campaign: z.string().optional(),
  port: z.int().min(1).max(65_535).optional(),
  windows: z.array(placeSchema).max(MAX_WINDOWS),
});
/** What the shell keeps from one start to the next. */
export type Memory = z.output<typeof memorySchema>;

export function recall(path: string): Memory {
  try {
    const memory = memorySchema.parse(JSON.parse(readFileSync(path, 'utf8')));
    // The disk of the last campaign may have been unplugged.
    return existsSync(memory.campaign ?? '') ? memory : { ...memory, campaign: undefined };
  } catch {
    return { windows: [] };
  }
}

/** A full disk costs only the memory. */
export function remember(path: string, memory: Memory): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, JSON.stringify({ ...memory, windows: memory.windows.slice(0, MAX_WINDOWS) }));
    renameSync(`${path}.new`, path);
  } catch {
    return;
  }
}

export function isPlot({ route }: WindowPlace): boolean {
  return new URLSearchParams(route).has('plot');
}

/** Always with a whole console among them. A window whose screen has gone opens at the default place. */
export function windowsToOpen(windows: readonly WindowPlace[], screens: readonly Bounds[]): WindowPlace[] {
  const isReachable = ({ x, y, width }: Bounds): boolean =>
    screens.some(
      (screen) =>
        Math.min(x + width, screen.x + screen.width) - Math.max(x, screen.x) >= GRIP_PX &&
        y >= screen.y - GRIP_PX / 4 &&
        y <= screen.y + screen.height - GRIP_PX,
    );
  const placed = windows.map((place) => (place.bounds && !isReachable(place.bounds) ? { route: place.route } : place));
  return placed.every(isPlot) ? [{ route: '' }, ...placed] : placed;
}
