import { app, dialog } from 'electron';
import { consoleUrl } from '../common/engine-address.js';
import { messageOf } from '../common/errors.js';
import { serveBridge } from './bridge.js';
import { shutDownEngine, startOrRejoinEngine } from './engine-process.js';
import { installMenu } from './menu.js';
import { confinePages } from './security.js';
import { openConsoleWindow } from './window.js';

function showError(error: unknown): void {
  dialog.showErrorBox('Beamdesk', messageOf(error));
}

async function start(): Promise<void> {
  const [address] = await Promise.all([startOrRejoinEngine(), app.whenReady()]);
  confinePages(address.url);
  serveBridge(address.url);
  installMenu({
    newWindow: () => void openConsoleWindow(consoleUrl(address)).catch(showError),
    quitWithEngine: () => void shutDownEngine().then(() => app.quit(), showError),
  });
  await openConsoleWindow(consoleUrl(address));
}

app.setName('Beamdesk');
app.enableSandbox();
app.on('window-all-closed', () => app.quit());

// Not awaited: Electron holds back `ready` until this module has finished loading.
start().catch((error: unknown) => {
  showError(error);
  app.exit(1);
});
