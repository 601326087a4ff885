import { type Setup, standsAs } from '../../common/setup/setup.js';
import { api } from '../engine/api.js';
import { useControl } from '../engine/live.js';
import { usePolled } from '../engine/polled.js';
import { useOpenSetup } from '../engine/setup.js';

/** The version of the alignment that is in use, if it has moved the planes since they stood as in this setup. */
export function useLaterAlignment(taken: Setup | undefined): number | undefined {
  const open = useOpenSetup();
  const version = useControl(({ setup }) => setup.version);
  const { data } = usePolled(['alignment-in-use', version], () => api.alignment.status.query(), false);
  const hasMoved = taken && open?.name === taken.name && !standsAs(taken, open);
  return (hasMoved ? data?.inUse : null) ?? undefined;
}
