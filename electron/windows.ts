import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { BrowserWindow, type BrowserWindowConstructorOptions } from 'electron';
import { consoleUrl, type EngineAddress } from '../common/api/engine-address.js';
import { isPlot, type WindowPlace } from './memory.js';
import { hasOrigin, routeOf } from './origin.js';
import { RetryLimit } from './retry-limit.js';
import type { Desktop } from './supervisor.js';

const CONSOLE_SIZE = { width: 1440, height: 900, minWidth: 960, minHeight: 600 };
const PLOT_SIZE = { width: 800, height: 600, minWidth: 360, minHeight: 280 };

const WEB_PREFERENCES: BrowserWindowConstructorOptions['webPreferences'] = {
  preload: join(fileURLToPath(import.meta.url), '../preload.cjs'),
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  // A covered window must go on sounding alarms.
  backgroundThrottling: false,
  // The spell checker downloads dictionaries, and a control room may be offline.
  spellcheck: false,
};

interface WindowEvents {
  ask: Desktop['ask'];
  /** A window has opened, closed, moved or gone to another view. */
  onChange: () => void;
  /** True keeps the last whole console open for now: closing it means quitting. */
  holdsLastConsole: () => boolean;
}

/** The consoles and the detached plots. */
export class Windows {
  private readonly routes = new Map<BrowserWindow, string>();
  private engine: EngineAddress | undefined;

  constructor(private readonly events: WindowEvents) {}

  get places(): WindowPlace[] {
    return [...this.routes].map(([window, route]) => ({
      route,
      bounds: window.getNormalBounds(),
      isMaximized: window.isMaximized(),
    }));
  }

  private get consoles(): BrowserWindow[] {
    return [...this.routes].filter(([, route]) => !isPlot({ route })).map(([window]) => window);
  }

  show(engine: EngineAddress): void {
    this.engine = engine;
    for (const window of this.routes.keys()) this.load(window);
  }

  open(place: WindowPlace): void {
    const window = new BrowserWindow({
      title: 'Beamdesk',
      ...(isPlot(place) ? PLOT_SIZE : CONSOLE_SIZE),
      ...place.bounds,
      backgroundColor: '#0f1319',
      autoHideMenuBar: isPlot(place),
      webPreferences: WEB_PREFERENCES,
    });
    if (place.isMaximized) window.maximize();
    this.routes.set(window, place.route);
    this.track(window);
    this.revive(window);
    this.load(window);
    this.events.onChange();
  }

  raise(): void {
    const [window] = this.consoles;
    if (window?.isMinimized()) window.restore();
    window?.show();
  }

  private load(window: BrowserWindow): void {
    if (!this.engine || window.isDestroyed()) return;
    const url = [consoleUrl(this.engine), this.routes.get(window)].filter(Boolean).join('&');
    // It fails if the engine has gone, and the supervisor then has it loaded again.
    window.loadURL(url).catch(() => {});
  }

  private track(window: BrowserWindow): void {
    const { onChange, holdsLastConsole } = this.events;
    window.webContents.on('did-navigate-in-page', (_event, url) => {
      if (this.engine && hasOrigin(url, this.engine.url)) this.routes.set(window, routeOf(url));
      onChange();
    });
    window.on('resize', onChange).on('move', onChange);
    window.on('close', (event) => {
      const { consoles } = this;
      if (consoles.length === 1 && consoles[0] === window && holdsLastConsole()) event.preventDefault();
    });
    window.on('closed', () => {
      this.routes.delete(window);
      onChange();
    });
  }

  /** The run is the engine's, so a page can always be thrown away. */
  private revive(window: BrowserWindow): void {
    const reloads = new RetryLimit();
    const isWanted = async (message: string): Promise<boolean> => {
      const detail = 'The engine and its run are not affected.';
      return (await this.events.ask({ message, detail, answers: ['Reload', 'Not Now'] })) === 'Reload';
    };
    const reload = async (): Promise<void> => {
      if (reloads.allows(Date.now()) || (await isWanted('This window keeps crashing.'))) this.load(window);
    };
    window.webContents.on('render-process-gone', (_event, { reason }) => {
      // Loading from within this event has crashed Electron itself.
      if (reason !== 'clean-exit') setImmediate(() => void reload());
    });
    window.on('unresponsive', () => {
      void isWanted('This window does not respond.').then((isYes) => {
        if (isYes && !window.isDestroyed()) window.webContents.forcefullyCrashRenderer();
      });
    });
  }
}
