import { Button, type ButtonProps, type ElementProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { READ_ONLY } from '../../common/api/remote.js';
import { useIsWatcher } from '../engine/live.js';

/** A button that changes something in the engine, and so is not for watchers. */
export function ActionButton(props: ButtonProps & ElementProps<'button', keyof ButtonProps>): ReactNode {
  return useIsWatcher() ? <Button {...props} disabled title={READ_ONLY} /> : <Button {...props} />;
}
