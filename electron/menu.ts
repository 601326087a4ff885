import type { MenuItemConstructorOptions } from 'electron';

export type MenuActions = Record<
  'newWindow' | 'openCampaign' | 'showCampaign' | 'startEngine' | 'quitWithEngine' | 'showManual',
  () => void
>;

export function menuTemplate(actions: MenuActions, platform: NodeJS.Platform): MenuItemConstructorOptions[] {
  const isMac = platform === 'darwin';
  const file: MenuItemConstructorOptions[] = [
    { label: 'New Window', accelerator: 'CmdOrCtrl+N', click: actions.newWindow },
    { role: 'close' },
    { type: 'separator' },
    { label: 'Open Campaign…', accelerator: 'CmdOrCtrl+O', click: actions.openCampaign },
    { label: 'Show the Campaign Folder', click: actions.showCampaign },
    { type: 'separator' },
    { label: 'Start or Rejoin the Engine', click: actions.startEngine },
    { label: 'Stop the Engine and Quit', click: actions.quitWithEngine },
    { role: 'quit', label: 'Quit, Leaving the Engine Running' },
  ];
  const help: MenuItemConstructorOptions[] = [
    { label: 'Show the Manual', click: actions.showManual },
    { role: 'about' },
  ];
  return [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    { label: 'File', submenu: file },
    { role: 'editMenu' },
    { role: 'viewMenu' },
    { role: 'windowMenu' },
    { role: 'help', submenu: help },
  ];
}
