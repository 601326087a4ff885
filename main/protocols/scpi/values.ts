const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** SCPI's overflow. Its not-a-number, 9.91e37, lies just above. */
const OVERFLOW = 9.9e37;

export function isDecimal(text: string): boolean {
  return DECIMAL.test(text);
}

/** Null where the instrument says not-a-number or overflow. */
export function parseNumber(reply: string): number | null {
  if (!isDecimal(reply.trim())) throw new Error(`The instrument answered ${JSON.stringify(reply)}, not a number`);
  const value = Number(reply);
  return Math.abs(value) >= OVERFLOW * (1 - 1e-6) ? null : value;
}

/** For settings, which always have a value. */
export function parseSetting(reply: string): number {
  const value = parseNumber(reply);
  if (value === null) throw new Error(`The instrument answered ${reply} where a setting was expected`);
  return value;
}

export function parseSwitch(reply: string): boolean {
  if (!/^(0|1|ON|OFF)$/i.test(reply)) throw new Error(`The instrument answered ${JSON.stringify(reply)}, not 0 or 1`);
  return /^(1|ON)$/i.test(reply);
}
