import { Menu, type MenuItemConstructorOptions } from 'electron';

export interface MenuActions {
  newWindow: () => void;
  quitWithEngine: () => void;
}

export function installMenu({ newWindow, quitWithEngine }: MenuActions): void {
  const macOnly: MenuItemConstructorOptions[] = process.platform === 'darwin' ? [{ role: 'appMenu' }] : [];
  const file: MenuItemConstructorOptions[] = [
    { label: 'New Window', accelerator: 'CmdOrCtrl+N', click: newWindow },
    { role: 'close' },
    { type: 'separator' },
    { label: 'Stop the Engine and Quit', click: quitWithEngine },
    { role: 'quit', label: 'Quit, Leaving the Engine Running' },
  ];
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...macOnly,
      { label: 'File', submenu: file },
      { role: 'editMenu' },
      { role: 'viewMenu' },
      { role: 'windowMenu' },
    ]),
  );
}
