import { app, session } from 'electron';
import { hasOrigin } from './origin.js';

/** Confines every page to the engine's origin, with no new windows and no permissions. */
export function confinePages(engineOrigin: string): void {
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, decide) => decide(false));
  session.defaultSession.setPermissionCheckHandler(() => false);

  app.on('web-contents-created', (_event, contents) => {
    const stayOnEngine = (event: { url: string; preventDefault: () => void }): void => {
      if (!hasOrigin(event.url, engineOrigin)) event.preventDefault();
    };
    contents.on('will-frame-navigate', stayOnEngine);
    contents.on('will-redirect', stayOnEngine);
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
}
