import { closeSync, openSync, writeFileSync } from 'node:fs';

const BLOCK_CHARACTERS = 2 ** 20;

/** Writes a large text in blocks. */
export class TextWriter {
  private readonly descriptor: number;
  private held = '';

  constructor(path: string) {
    this.descriptor = openSync(path, 'w');
  }

  add(text: string): void {
    this.held += text;
    if (this.held.length < BLOCK_CHARACTERS) return;
    writeFileSync(this.descriptor, this.held);
    this.held = '';
  }

  close(): void {
    try {
      writeFileSync(this.descriptor, this.held);
    } finally {
      closeSync(this.descriptor);
    }
  }
}

export function writeLines(path: string, lines: Iterable<string>): void {
  const writer = new TextWriter(path);
  try {
    for (const line of lines) writer.add(line);
  } finally {
    writer.close();
  }
}
