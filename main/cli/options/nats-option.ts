import { InvalidArgumentError, Option } from 'commander';
import { natsUrlSchema } from '../../../common/api/coprocessor.js';

export function natsOption(description: string): Option {
  return new Option('--nats <url>', description).argParser((text) => {
    const { data, error } = natsUrlSchema.safeParse(text);
    if (error) throw new InvalidArgumentError(`${error.issues[0].message}.`);
    return data;
  });
}
