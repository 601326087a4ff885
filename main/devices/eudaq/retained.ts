const LINGER_MS = 15_000;

interface Service {
  close(): Promise<void>;
}

interface Entry {
  variant: string;
  service: Promise<Service>;
  /** Set while nobody holds it. */
  closing?: NodeJS.Timeout;
}

const entries = new Map<string, Entry>();

export interface Retained<Kept> {
  service: Kept;
  release(): void;
}

/**
 * Opens a service, or takes over the one that the last driver left under this key. EUDAQ's programs exit or fail when a
 * connection closes, so connections must outlast a reset and a change of setup, which replace the drivers.
 */
export async function retain<Kept extends Service>(
  key: string,
  variant: string,
  open: () => Promise<Kept>,
): Promise<Retained<Kept>> {
  const left = entries.get(key);
  if (left && !left.closing) throw new Error(`${key} is in use by another device`);
  clearTimeout(left?.closing);
  const close = async (old: Entry | undefined): Promise<void> => (await old?.service)?.close();
  const entry: Entry = { variant, service: left?.variant === variant ? left.service : close(left).then(open) };
  entries.set(key, entry);
  const service = (await entry.service.catch((error: unknown) => {
    entries.delete(key);
    throw error;
  })) as Kept;
  const forget = (): void => {
    entries.delete(key);
    void close(entry);
  };
  return { service, release: () => void (entry.closing ??= setTimeout(forget, LINGER_MS).unref()) };
}
