import { Reconstruction } from './reconstruction.js';
import { serve } from '../../runtime/thread.js';

const reconstruction = new Reconstruction();
// A thread that dies while Dawn has work under way aborts the whole process.
process.on('uncaughtException', (error) => reconstruction.fail(error));
serve(reconstruction);
