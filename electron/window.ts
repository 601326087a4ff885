import { BrowserWindow } from 'electron';
import { compiledPath } from '../main/paths.js';

export async function openConsoleWindow(url: string): Promise<void> {
  const window = new BrowserWindow({
    title: 'Beamdesk',
    width: 1440,
    height: 900,
    minWidth: 960,
    minHeight: 600,
    show: false,
    webPreferences: {
      preload: compiledPath('electron/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      // The spell checker downloads dictionaries, and a control room may be offline.
      spellcheck: false,
    },
  });
  window.once('ready-to-show', () => window.show());
  await window.loadURL(url);
}
