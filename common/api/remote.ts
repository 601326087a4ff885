import { z } from 'zod';

/** An operator may do everything; a watcher only looks. */
export type Role = 'operator' | 'watcher';

export const READ_ONLY = 'This is a read-only connection for watching. Ask the shifter to do it.';

export const DEFAULT_SHARE_PORT = 7470;

export const sharingSchema = z.strictObject({
  /** An interface's name, or an address or host name of this computer. */
  interface: z.string().trim().min(1).max(253),
  /** 0 takes any free one. */
  port: z.int().min(0).max(65_535).default(DEFAULT_SHARE_PORT),
  /** Host names under which colleagues reach it. The first one stands in the link. */
  names: z.array(z.hostname('Give a host name alone, such as daq1.example.org')).max(20).default([]),
  /** Paths of PEM files. */
  tls: z.strictObject({ certificate: z.string().min(1), key: z.string().min(1) }).optional(),
});
export type Sharing = z.output<typeof sharingSchema>;

export const webhookUrlSchema = z
  .url({ protocol: /^https?$/, error: 'Give a URL that starts with http:// or https://' })
  .max(2000)
  .refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), 'A user name or password cannot be part of the URL');

export interface RemoteStatus {
  sharing: Sharing | null;
  /** Where watchers connect; null if nothing is shared, or `problem` prevents it. */
  watch: { url: string; token: string } | null;
  problem: string | null;
  /** The origin alone, because a webhook's path is its secret. */
  webhook: string | null;
}
