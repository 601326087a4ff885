/** The engine declines a command that is well formed. The message gives the reason and what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: 'busy' | 'not-found' | 'wrong-state',
    message: string,
  ) {
    super(message);
  }
}
