export interface ChooseFilesOptions {
  title: string;
  multiple: boolean;
}

/** What the Electron shell offers the page as `window.beamdeskShell`. A browser has none. */
export interface ShellBridge {
  /** Absolute paths; none if the user cancels. */
  chooseFiles(options: ChooseFilesOptions): Promise<string[]>;
}

/** The IPC channels behind the bridge. A type, because a sandboxed preload script can import no module of ours. */
export type ShellChannel = 'beamdesk:choose-files';
