import { Button } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { ChooseFilesOptions, ShellBridge } from '../../common/api/shell-bridge.js';
import { FileDialog } from './file-dialog.js';

declare global {
  interface Window {
    beamdeskShell?: ShellBridge;
  }
}

interface BrowseButtonProps extends ChooseFilesOptions {
  size?: 'xs';
  onChosen: (paths: string[]) => void;
}

/** Opens the desktop's file dialog. A browser's cannot tell paths, so there the console has its own. */
export function BrowseButton({ title, multiple, size, onChosen }: BrowseButtonProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (paths: string[]): void => {
    setOpen(false);
    if (paths.length > 0) onChosen(paths);
  };
  const open = (): void => {
    if (window.beamdeskShell) void window.beamdeskShell.chooseFiles({ title, multiple }).then(close);
    else setOpen(true);
  };
  return (
    <>
      <Button variant="default" size={size} aria-label={title} onClick={open}>
        Browse…
      </Button>
      {isOpen && <FileDialog title={title} multiple={multiple} onClose={close} />}
    </>
  );
}
