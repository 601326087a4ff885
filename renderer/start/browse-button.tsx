import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ChooseFilesOptions, ShellBridge } from '../../common/shell-bridge.js';

declare global {
  interface Window {
    beamdeskShell?: ShellBridge;
  }
}

/** Opens the desktop's file dialog. A browser cannot tell paths, so there it shows nothing. */
export function BrowseButton(props: ChooseFilesOptions & { onChosen: (paths: string[]) => void }): ReactNode {
  const { title, multiple, onChosen } = props;
  const shell = window.beamdeskShell;
  if (!shell) return null;
  const choose = async (): Promise<void> => {
    const paths = await shell.chooseFiles({ title, multiple });
    if (paths.length > 0) onChosen(paths);
  };
  return (
    <Button variant="default" aria-label={title} onClick={() => void choose()}>
      Browse…
    </Button>
  );
}
