// Loaded into every process and thread of a test run. There are hundreds, and they spend much of their time starting.
const fs = require('node:fs');
const { enableCompileCache } = require('node:module');
const { setFlagsFromString } = require('node:v8');

if (enableCompileCache) enableCompileCache();
else if (process.versions.node.startsWith('20.')) {
  // This version optimises code so early that doing so takes a quarter of a command's processor time.
  setFlagsFromString('--interrupt-budget=1000000');

  // It also reads each module in four turns of the thread pool, which takes a fifth of a start.
  const { readFile } = fs.promises;
  const isModule = (path) => path instanceof URL && /\.m?js$/.test(path.pathname);
  fs.promises.readFile = async (path, options) =>
    isModule(path) && !options ? fs.readFileSync(path) : readFile(path, options);
}
