import { type Command, InvalidArgumentError } from 'commander';
import type { BackendChoice } from '../../../common/trigger/trigger.js';

/** Accepted before or after any command. */
export interface GlobalOptions {
  json?: boolean;
  data: string;
  backend: BackendChoice;
}

export function optionsOf<Own extends object = object>(command: Command): Own & GlobalOptions {
  return command.optsWithGlobals<Own & GlobalOptions>();
}

/** A parser of whole-number options. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? NaN : Number(text);
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}
