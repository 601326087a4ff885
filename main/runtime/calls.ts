import { type BirpcReturn, createBirpc } from 'birpc';
import { InputError, messageOf } from '../../common/text/errors.js';

/** One end of a line to another thread or process. */
export interface Endpoint {
  post(message: unknown): void;
  listen(onMessage: (message: unknown) => void): void;
}

export type Calls<Remote extends object> = BirpcReturn<Remote, object, false>;

type SentError = [message: string] | [place: string, problem: string, remedy: string];

/** Cloning an error would lose its class, and with it whether the user's input is at fault. */
function withErrorSent(message: { e?: unknown }): object {
  const { e: error } = message;
  if (error === undefined) return message;
  const sent = error instanceof InputError ? [error.place, error.problem, error.remedy] : [messageOf(error)];
  return { ...message, e: sent };
}

function withErrorRestored(message: { e?: SentError }): object {
  const { e: sent } = message;
  if (sent === undefined) return message;
  return { ...message, e: sent.length === 1 ? new Error(sent[0]) : new InputError(...sent) };
}

/**
 * Offers the methods of `local` to the other end, and returns the means to call those of the other end. Calls start in
 * the order in which they were made, and have no time limit.
 */
export function connectCalls<Remote extends object>(endpoint: Endpoint, local: object): Calls<Remote> {
  return createBirpc<Remote, object, false>(local, {
    post: (message) => endpoint.post(message),
    on: (onMessage) => void endpoint.listen(onMessage),
    serialize: withErrorSent,
    deserialize: withErrorRestored,
    bind: 'functions',
    proxify: false,
    timeout: -1,
  });
}

type Method<Service, Name extends keyof Service> = Extract<Service[Name], (...parameters: never[]) => unknown>;
type AnyService = Record<string, (...parameters: unknown[]) => unknown>;

/** An object on another thread or in another process, whose methods are called by message. */
export abstract class RemoteService<Service> {
  /** Why it ended. Every call then rejects. */
  death: Error | undefined;
  protected readonly calls: Calls<AnyService>;

  constructor(endpoint: Endpoint, listener: object = {}) {
    this.calls = connectCalls(endpoint, listener);
  }

  call<Name extends keyof Service & string>(
    method: Name,
    ...parameters: Parameters<Method<Service, Name>>
  ): Promise<Awaited<ReturnType<Method<Service, Name>>>> {
    return (this.death ? Promise.reject(this.death) : this.calls.$call(method, ...parameters)) as Promise<never>;
  }

  protected die(error: Error): void {
    const death = (this.death ??= error);
    void this.calls.$rejectPendingCalls(({ reject }) => reject(death));
  }
}
