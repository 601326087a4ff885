// Worker threads and command-line tests run the compiled engine.
export { buildEngine as setup } from './build.js';
