import { z } from 'zod';

/** How to reach a running engine: the contents of a campaign's `engine.json`. */
export const engineAddressSchema = z.object({
  /** The origin alone, such as `http://127.0.0.1:40123`. */
  url: z.url(),
  token: z.string(),
  pid: z.int(),
});
export type EngineAddress = z.output<typeof engineAddressSchema>;

/** The token goes in the fragment, which a browser sends to no server. */
export function consoleUrl({ url, token }: Pick<EngineAddress, 'url' | 'token'>): string {
  return `${url}/#token=${token}`;
}
