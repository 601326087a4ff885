import { isDecimal } from './values.js';

const ERROR_TEXTS = {
  '-104': 'Data type error',
  '-109': 'Missing parameter',
  '-113': 'Undefined header',
  '-214': 'Trigger deadlock',
  '-221': 'Settings conflict',
  '-222': 'Data out of range',
  '-224': 'Illegal parameter value',
  '-350': 'Queue overflow',
  '803': 'Not permitted with OUTPUT off',
  '822': 'Too small for sense range',
  '823': 'Invalid with source read-back on',
};
const ERROR_QUEUE_LENGTH = 10;

/** An entry for the instrument's error queue. */
export class CommandError extends Error {
  constructor(code: keyof typeof ERROR_TEXTS) {
    super(`${code},"${ERROR_TEXTS[code]}"`);
  }
}

export interface Command {
  /** As manuals write it: `[:SOURce[1]]:VOLTage[:LEVel]`, `*IDN`. */
  header: string;
  set?(words: string[]): void;
  query?(words: string[]): string;
}

/** Capitals are the short form, and brackets are optional. */
function patternOf(header: string): RegExp {
  const source = header
    .replace(/[*.]/g, '\\$&')
    .replace(/[a-z]+/g, '[$&]')
    .replaceAll('[', '(?:')
    .replaceAll(']', ')?');
  return new RegExp(`^${source}$`, 'i');
}

function splitOutsideQuotes(text: string, separator: ';' | ','): string[] {
  return (text.match(new RegExp(`(?:"[^"]*"|'[^']*'|[^${separator}])+`, 'g')) ?? []).map((part) => part.trim());
}

export function numberArgument(word: string | undefined, min: number, max: number): number {
  if (word === undefined) throw new CommandError('-109');
  if (/^min(imum)?$/i.test(word)) return min;
  if (/^max(imum)?$/i.test(word)) return max;
  if (!isDecimal(word)) throw new CommandError('-104');
  if (Number(word) < min || Number(word) > max) throw new CommandError('-222');
  return Number(word);
}

/** The short form of the choice that `word` names. */
export function choiceArgument(word: string | undefined, choices: string[]): string {
  if (word === undefined) throw new CommandError('-109');
  const choice = choices.find((candidate) => patternOf(candidate).test(word.replace(/^["']|["']$/g, '')));
  if (choice === undefined) throw new CommandError('-224');
  return choice.replace(/\[.*\]|[a-z]/g, '');
}

export function switchArgument(word: string | undefined): boolean {
  return ['1', 'ON'].includes(choiceArgument(word, ['0', '1', 'OFF', 'ON']));
}

/** The instrument's side of SCPI: runs program messages against a command set, and keeps the error queue. */
export class ScpiInterpreter {
  private readonly errors: string[] = [];
  private readonly commands: [RegExp, Command][];

  constructor(identity: string, commands: Command[]) {
    const common: Command[] = [
      { header: '*IDN', query: () => identity },
      { header: '*OPC', query: () => '1', set: () => undefined },
      { header: '*WAI', set: () => undefined },
      { header: '*CLS', set: () => this.errors.splice(0) },
      { header: ':SYSTem:ERRor[:NEXT]', query: () => this.errors.shift() ?? '0,"No error"' },
    ];
    this.commands = [...common, ...commands].map((command) => [patternOf(command.header), command]);
  }

  /** The reply, if the line held a query. An error discards the rest of the line. */
  run(line: string): string | undefined {
    const replies: string[] = [];
    let branch = ':';
    try {
      for (const unit of splitOutsideQuotes(line, ';').filter(Boolean)) {
        const [written] = unit.split(/\s/, 1);
        // After a semicolon, a header without a colon continues in the branch of the one before.
        const header = /^[:*]/.test(written) ? written : branch + written;
        if (header.startsWith(':')) branch = header.slice(0, header.lastIndexOf(':') + 1);
        const words = splitOutsideQuotes(unit.slice(written.length).trim(), ',');
        const command = this.commands.find(([pattern]) => pattern.test(header.replace(/\?$/, '')))?.[1];
        if (header.endsWith('?') && command?.query) replies.push(command.query(words));
        else if (!header.endsWith('?') && command?.set) command.set(words);
        else throw new CommandError('-113');
      }
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      if (this.errors.length < ERROR_QUEUE_LENGTH) this.errors.push(error.message);
      else this.errors[ERROR_QUEUE_LENGTH - 1] = new CommandError('-350').message;
    }
    return replies.length > 0 ? replies.join(';') : undefined;
  }
}
