import { InputError } from '../../common/text/errors.js';
import type { PlaneSetup, Setup } from '../../common/setup/setup.js';
import { suggestion } from '../formats/toml/problems.js';

/** Throws an `InputError` that suggests a name. */
export function planeNamed({ planes }: Setup, name: string): PlaneSetup {
  const names = planes.map(({ geometry }) => geometry.name);
  if (names.includes(name)) return planes[names.indexOf(name)];
  const remedy = names.length > 0 ? suggestion(name, names) : 'Open a setup with planes';
  throw new InputError(name, 'the setup has no such plane', remedy);
}
