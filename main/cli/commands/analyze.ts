import type { Command } from 'commander';
import { addAnalyzeRich } from './analyze-rich.js';
import { addAnalyzeTelescope } from './analyze-telescope.js';
import { addAnalyzeVelo } from './analyze-velo.js';

export function addAnalyze(program: Command): void {
  const analyze = program.command('analyze').description('reconstruct data files');
  addAnalyzeTelescope(analyze);
  addAnalyzeRich(analyze);
  addAnalyzeVelo(analyze);
}
