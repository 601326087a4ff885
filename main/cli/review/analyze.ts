import type { Command } from 'commander';
import { addAnalyzeRich } from '../rich/analyze-rich.js';
import { addAnalyzeTelescope } from '../telescope/analyze-telescope.js';
import { addAnalyzeVelo } from '../velo/analyze-velo.js';

export function addAnalyze(program: Command): void {
  const analyze = program.command('analyze').description('reconstruct data files');
  addAnalyzeTelescope(analyze);
  addAnalyzeRich(analyze);
  addAnalyzeVelo(analyze);
}
