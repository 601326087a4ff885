import type { ShellBridge, ShellChannel } from '../common/api/shell-bridge.js' with { 'resolution-mode': 'import' };

// eslint-disable-next-line @typescript-eslint/no-require-imports -- a sandboxed preload script cannot be an ES module
import electron = require('electron');

const bridge: ShellBridge = {
  chooseFiles: (options) => electron.ipcRenderer.invoke('beamdesk:choose-files' satisfies ShellChannel, options),
};

electron.contextBridge.exposeInMainWorld('beamdeskShell', bridge);
