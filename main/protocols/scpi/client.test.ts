import { expect, it, onTestFinished } from 'vitest';
import { ScpiClient } from './client.js';
import { numberArgument, ScpiInterpreter } from './interpreter.js';
import { ScpiServer } from './server.js';
import { parseNumber } from './values.js';

class Box extends ScpiServer {
  private level = 0;
  private readonly interpreter = new ScpiInterpreter('Maker,Box,1,1', [
    { header: ':LEVel', set: ([word]) => (this.level = numberArgument(word, 0, 9)), query: () => String(this.level) },
  ]);
  run(line: string): string | undefined {
    return this.interpreter.run(line);
  }
}

async function connected(box: ScpiServer, timeoutS = 20): Promise<ScpiClient> {
  const client = new ScpiClient({ host: '127.0.0.1', port: await box.listen(), timeoutS, model: 'box' });
  onTestFinished(() => box.close());
  await client.connect();
  return client;
}

it('keeps concurrent steps apart', async () => {
  const client = await connected(new Box());
  const steps = [1, 2, 3].map((level) =>
    client.exclusively(async (session) => {
      await session.write(`LEV ${level}`);
      return session.query('LEV?');
    }),
  );
  expect(await Promise.all(steps)).toEqual(['1', '2', '3']);
});

it("reports a refused write, but not somebody else's error", async () => {
  const box = new Box();
  const client = await connected(box);
  box.run('NONSENSE');
  await client.exclusively((session) => session.write('LEV 2'));
  await expect(client.exclusively((session) => session.write('LEV 12'))).rejects.toThrow('"LEV 12" was refused: -222');
});

it('closes the link after a timeout, and works again once connected', async () => {
  const box = new Box();
  const client = await connected(box, 1.5);
  box.delayNextReply(60_000);
  await expect(client.exclusively((session) => session.query('*IDN?'))).rejects.toThrow('no reply to *IDN?');
  await expect(client.exclusively((session) => session.query('LEV?'))).rejects.toThrow('no reply to *IDN?');
  await client.connect();
  expect(await client.exclusively((session) => session.query('LEV?'))).toBe('0');
});

it.each(['1', '-8.5E+01,1.0E-09', 'Maker,Box,1,1'])('skips a stale %j from a serial bridge', async (stale) => {
  class Bridged extends Box {
    override run(line: string): string | undefined {
      return line === '*IDN?' ? `${stale}\r\n${super.run(line)}` : super.run(line);
    }
  }
  const client = await connected(new Bridged(true));
  expect(await client.exclusively((session) => session.query('LEV?'))).toBe('0');
});

it('knows not-a-number and overflow, and takes no text for a number', () => {
  expect(['+9.910000E+37', '-9.9E37', '-8.5E+01'].map(parseNumber)).toEqual([null, null, -85]);
  for (const reply of ['', 'ON', '0x10']) expect(() => parseNumber(reply)).toThrow('not a number');
});
