import type { Setup } from '../../../common/setup.js';
import { diffSetups, findParameters, formatParameter, withParameter } from '../../setup/parameters.js';

/** `setup` with these parameters as they are in `earlier`. Other changes made since then stay. */
export function withEarlierValues(setup: Setup, earlier: Setup, paths: readonly string[]): Setup {
  const differences = diffSetups(setup, earlier);
  if (differences.every(({ path }) => paths.includes(path))) return earlier;
  return differences
    .filter(({ path }) => paths.includes(path))
    .reduce((restored, { path }) => {
      const text = formatParameter(findParameters(earlier, path)[0]);
      // A trim or mask file may exist nowhere but in the earlier setup.
      return withParameter({ ...restored, files: { ...restored.files, ...earlier.files } }, path, text);
    }, setup);
}
