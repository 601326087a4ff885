// PyVISA is the independent SCPI client that the supply emulators are checked with.
import { aptCommand } from './chromium.js';
import { run } from './dependencies.js';

const isPresent = () =>
  ['/usr/bin/python3', 'python3'].some((python) => run(python, ['-c', 'import pyvisa_py'], { stdio: 'ignore' }));

/** Installs the system's package if that needs no password. False if PyVISA is still absent. */
export function ensurePyvisa() {
  if (isPresent()) return true;
  const apt = aptCommand();
  if (!apt) return false;
  const [program, ...words] = apt;
  run(program, [...words, 'update']);
  run(program, [...words, 'install', '--yes', '--no-install-recommends', 'python3-pyvisa-py']);
  return isPresent();
}
