/** Standard output holds the result and nothing else: one JSON value, or text for people. */
export function printResult(options: { json?: boolean }, value: unknown, asText: () => string): void {
  process.stdout.write(`${options.json ? JSON.stringify(value) : asText()}\n`);
}

export function printNote(text: string): void {
  process.stderr.write(`${text}\n`);
}

export async function flushOutput(): Promise<void> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** Columns of text; those whose index is in `leftAligned` hold words, the others numbers. */
export function formatTable(rows: readonly (readonly string[])[], leftAligned: readonly number[] = [0]): string {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const pad = (cell: string, column: number): string =>
    leftAligned.includes(column) ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
