export const EXIT = { success: 0, failure: 1, badInput: 2, interrupted: 130 } as const;

/** Ends a command with a message and an exit status. */
export class CommandFailure extends Error {
  override readonly name = 'CommandFailure';

  constructor(
    message: string,
    readonly exitStatus: number = EXIT.failure,
  ) {
    super(message);
  }
}
