import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, Menu, screen, shell } from 'electron';
import { z } from 'zod';
import { serveBridge } from './bridge.js';
import { ask, chooseCampaign, keepAwake, notify, showError } from './desktop.js';
import { lookAtEngine, shutDownEngine, startOrRejoinEngine } from './engine-process.js';
import { commandBesideShell, type EngineCommand, lastingCopy, stagedCommand } from './layout.js';
import { recall, remember, windowsToOpen } from './memory.js';
import { type MenuActions, menuTemplate } from './menu.js';
import { routeOf } from './origin.js';
import { confinePages } from './security.js';
import { Supervisor } from './supervisor.js';
import { Windows } from './windows.js';

const CHECK_PERIOD_MS = 1000;
const REMEMBER_AFTER_MS = 1000;

const userData = resolve(process.env.BEAMDESK_SHELL_DATA || join(app.getPath('appData'), 'beamdesk-shell'));
/** Absolute, because a second instance hands it to the first, which has another working directory. */
const namedCampaign = process.env.BEAMDESK_DATA ? resolve(process.env.BEAMDESK_DATA) : undefined;

app.setName('Beamdesk');
// Electron takes only a folder that exists.
mkdirSync(userData, { recursive: true });
app.setPath('userData', userData);
// Windows shows notifications only under the installer's id.
if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'org.beamdesk.console' : process.execPath);
if (!app.commandLine.hasSwitch('no-sandbox')) app.enableSandbox();

const memoryPath = join(userData, 'shell.json');
let command: EngineCommand;
let phase: 'open' | 'asking' | 'quitting' = 'open';
let rememberTimer: NodeJS.Timeout | undefined;

const windows = new Windows({
  ask,
  onChange: () => {
    clearTimeout(rememberTimer);
    if (phase !== 'quitting') rememberTimer = setTimeout(rememberNow, REMEMBER_AFTER_MS);
  },
  holdsLastConsole: () => {
    if (phase === 'quitting') return false;
    quitIf(() => supervisor.mayLeave());
    return true;
  },
});

const supervisor: Supervisor = new Supervisor(
  {
    start: (request) => startOrRejoinEngine(command, request),
    look: lookAtEngine,
    shutDown: (engine) => shutDownEngine(command, engine),
  },
  {
    show: (engine) => windows.show(engine),
    notify: (title, body, isUrgent) => notify(title, body, isUrgent, () => windows.raise()),
    ask,
    keepAwake,
    chooseCampaign,
  },
);

function findEngineCommand(): EngineCommand {
  if (!app.isPackaged) return commandBesideShell(process.env);
  const folder = join(process.resourcesPath, 'engine');
  const copy = join(userData, 'engines', app.getVersion());
  return stagedCommand(process.env.APPIMAGE ? lastingCopy(folder, copy) : folder, process.platform);
}

function rememberNow(): void {
  const { engine } = supervisor;
  if (!engine) return;
  const port = Number(new URL(engine.url).port);
  remember(memoryPath, { campaign: engine.campaign_folder, port, windows: windows.places });
}

function quitIf(isAgreed: () => Promise<boolean>): void {
  if (phase !== 'open') return;
  phase = 'asking';
  void isAgreed()
    .catch(showError)
    .then((isYes) => {
      phase = isYes ? 'quitting' : 'open';
      if (!isYes) return;
      clearTimeout(rememberTimer);
      rememberNow();
      app.quit();
    });
}

async function openCampaign(campaign: string | undefined): Promise<void> {
  if (campaign === undefined) return;
  if (campaign === supervisor.engine?.campaign_folder || (await supervisor.mayLeave(true)))
    await supervisor.open({ campaign });
}

const menuActions: MenuActions = {
  newWindow: () => windows.open({ route: '' }),
  openCampaign: () => void chooseCampaign(supervisor.engine?.campaign_folder).then(openCampaign).catch(showError),
  showCampaign: () =>
    supervisor.engine && shell.showItemInFolder(join(supervisor.engine.campaign_folder, 'campaign.sqlite')),
  startEngine: () => void supervisor.reopen().catch(showError),
  quitWithEngine: () => quitIf(() => supervisor.stopEngine()),
  showManual: () => shell.showItemInFolder(join(command.script, '../../../../README.md')),
};

async function start(): Promise<void> {
  await app.whenReady();
  command = findEngineCommand();
  const origin = (): string => supervisor.engine?.url ?? '';
  confinePages(origin, (url) => windows.open({ route: routeOf(url) }));
  serveBridge(origin);
  Menu.setApplicationMenu(Menu.buildFromTemplate(menuTemplate(menuActions, process.platform)));

  const memory = recall(memoryPath);
  if (!(await supervisor.openFirst({ campaign: namedCampaign ?? memory.campaign, port: memory.port })))
    return app.exit(1);
  const screens = screen.getAllDisplays().map(({ workArea }) => workArea);
  for (const place of windowsToOpen(memory.windows, screens)) windows.open(place);

  app.on('second-instance', (_event, _words, _folder, data) => {
    windows.raise();
    openCampaign(z.object({ campaign: z.string().min(1) }).safeParse(data).data?.campaign).catch(showError);
  });
  app.on('before-quit', (event) => {
    if (phase === 'quitting') return;
    event.preventDefault();
    quitIf(() => supervisor.mayLeave());
  });
  for (;;) {
    await supervisor.check();
    await sleep(CHECK_PERIOD_MS);
  }
}

if (app.requestSingleInstanceLock({ campaign: namedCampaign ?? '' })) {
  // Not awaited: Electron holds back `ready` until this module has finished loading.
  start().catch((error: unknown) => {
    showError(error);
    app.exit(1);
  });
} else app.quit();
