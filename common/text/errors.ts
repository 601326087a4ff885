/** Something a user gave us cannot be used. The message says where, what, and how to mend it; commands exit with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    /** File and line, record, key or flag. */
    readonly place: string,
    readonly problem: string,
    readonly remedy: string,
  ) {
    super(`${place}: ${problem}. ${remedy}.`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Joins messages into one text, each ending in a full stop. */
export function sentences(...messages: string[]): string {
  return messages.map((message) => (/[.?!]$/.test(message) ? message : `${message}.`)).join(' ');
}
