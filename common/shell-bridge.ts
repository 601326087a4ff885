export interface ChooseFilesOptions {
  title: string;
  multiple: boolean;
}

/** What the Electron shell offers the page as `window.beamdeskShell`. A browser has none. */
export interface ShellBridge {
  /** Absolute paths; none if the user cancels. */
  chooseFiles(options: ChooseFilesOptions): Promise<string[]>;
}
