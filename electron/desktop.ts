import { dialog, Notification, powerSaveBlocker } from 'electron';
import { messageOf } from '../common/text/errors.js';
import type { Question } from './supervisor.js';

/** One that is collected no longer reports its click. */
const KEPT_NOTIFICATIONS = 20;

let notifications: Notification[] = [];
let blocker: number | undefined;

export async function ask<Answer extends string>({ message, detail, answers }: Question<Answer>): Promise<Answer> {
  const buttons = { buttons: [...answers], defaultId: 0, cancelId: answers.length - 1, noLink: true };
  const { response } = await dialog.showMessageBox({ type: 'warning', title: 'Beamdesk', message, detail, ...buttons });
  return answers[response];
}

export async function chooseCampaign(present: string | undefined): Promise<string | undefined> {
  const { canceled, filePaths } = await dialog.showOpenDialog({
    title: 'Open a campaign folder, or an empty one for a new campaign',
    defaultPath: present,
    properties: ['openDirectory', 'createDirectory'],
  });
  return canceled ? undefined : filePaths[0];
}

export function showError(error: unknown): void {
  dialog.showErrorBox('Beamdesk', messageOf(error));
}

export function notify(title: string, body: string, isUrgent: boolean, onClick: () => void): void {
  if (!Notification.isSupported()) return;
  // The page makes the sound.
  const notification = new Notification({ title, body, silent: true, urgency: isUrgent ? 'critical' : 'normal' });
  notifications = [notification, ...notifications].slice(0, KEPT_NOTIFICATIONS);
  notification.on('click', onClick).show();
}

/** The screen stays on too, since it is what the shifter watches. */
export function keepAwake(isWanted: boolean): void {
  if (blocker !== undefined) powerSaveBlocker.stop(blocker);
  blocker = isWanted ? powerSaveBlocker.start('prevent-display-sleep') : undefined;
}
