export interface Address {
  host: string;
  port: number;
}

/** How a link's data arrive. Each module is for `loadDefault`, in the thread that receives them. */
export type Transport =
  /** As UDP datagrams. The module gives their `LinkFormat`. */
  | { datagrams: string }
  /** Over connections. The module gives an `OpenInlet`, and `options` are plain JSON for it. */
  | { inlet: string; options: unknown };

/** The packets that a device sends to one port of the engine, as plain JSON. Port 0 takes any free one. */
export interface DataLink extends Address {
  device: string;
  /** The name of its packets' format, as raw files store it and pipelines list it. */
  format: string;
  transport: Transport;
  /** Names of its sources, by the number that packets carry. */
  sources: string[];
  /** The device cannot tell how many packets it sent. */
  isUncounted?: boolean;
  /** Its packets are worth recording beside any pipeline, so a setup is valid though its pipeline cannot read them. */
  isAuxiliary?: boolean;
  /** The device has to know the port when it is configured, and not only when a run starts. */
  needsPortAtConfigure?: boolean;
}
