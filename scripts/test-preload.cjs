// Loaded into every process of a test run. They are short-lived, and spend much of their time on compiling.
const { enableCompileCache } = require('node:module');
const { setFlagsFromString } = require('node:v8');

// Node 20 optimises code so early that this takes a quarter of a command's processor time. Later versions lack the flag.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=1000000');
else enableCompileCache?.();
