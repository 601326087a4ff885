import { app, session } from 'electron';
import { hasOrigin } from './origin.js';

/** Confines every page to the engine's origin, with no permissions. A page gets new windows only by way of `open`. */
export function confinePages(engineOrigin: () => string, open: (url: string) => void): void {
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, decide) => decide(false));
  session.defaultSession.setPermissionCheckHandler(() => false);

  app.on('web-contents-created', (_event, contents) => {
    const stayOnEngine = (event: { url: string; preventDefault: () => void }): void => {
      if (!hasOrigin(event.url, engineOrigin())) event.preventDefault();
    };
    contents.on('will-frame-navigate', stayOnEngine);
    contents.on('will-redirect', stayOnEngine);
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(({ url }) => {
      if (hasOrigin(url, engineOrigin())) setImmediate(open, url);
      return { action: 'deny' };
    });
  });
}
