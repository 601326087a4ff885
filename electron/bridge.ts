import { BrowserWindow, dialog, ipcMain } from 'electron';
import { z } from 'zod';
import type { ChooseFilesOptions, ShellChannel } from '../common/api/shell-bridge.js';
import { hasOrigin } from './origin.js';

const chooseFilesSchema: z.ZodType<ChooseFilesOptions> = z.strictObject({
  title: z.string().max(200),
  multiple: z.boolean(),
});

/** The only use of `ipcMain`: it answers the console's top frame alone, and checks what that sends. */
function handle<Input>(
  channel: ShellChannel,
  engineOrigin: () => string,
  schema: z.ZodType<Input>,
  answer: (window: BrowserWindow, input: Input) => Promise<unknown>,
): void {
  ipcMain.handle(channel, ({ sender, senderFrame }, input: unknown) => {
    const window = BrowserWindow.fromWebContents(sender);
    if (!window || senderFrame?.parent !== null || !hasOrigin(senderFrame.url, engineOrigin())) {
      throw new Error(`${channel} is only for the console`);
    }
    return answer(window, schema.parse(input));
  });
}

/** The other end of `window.beamdeskShell`. */
export function serveBridge(engineOrigin: () => string): void {
  handle('beamdesk:choose-files', engineOrigin, chooseFilesSchema, async (window, { title, multiple }) => {
    const { canceled, filePaths } = await dialog.showOpenDialog(window, {
      title,
      properties: multiple ? ['openFile', 'multiSelections'] : ['openFile'],
    });
    return canceled ? [] : filePaths;
  });
}
