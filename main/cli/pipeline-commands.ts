import type { Command } from 'commander';
import type { TrackingSummary } from '../../common/planes/summary.js';
import { PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import type { PipelineDefinition } from '../pipelines/pipeline-definition.js';
import { loadDefault } from '../runtime/load-default.js';

/** What a pipeline adds to the command line. */
export interface PipelineCommands {
  /** Adds its command under `analyze`. */
  addAnalyze?(analyze: Command): void;
  /** Adds its commands under `study`. */
  addStudies?(study: Command): void;
  /** The paragraphs that a report gives in place of the table of figures. */
  describeSummary?(summary: TrackingSummary): string[];
}

export async function commandsOf({ parts }: PipelineDefinition): Promise<PipelineCommands> {
  return parts?.commands === undefined ? {} : loadDefault(parts.commands);
}

/** Gives the function that adds a command whose subcommands come from the pipelines. */
export async function pipelineCommandGroup(
  name: string,
  description: string,
  adder: 'addAnalyze' | 'addStudies',
): Promise<(program: Command) => void> {
  const all = await Promise.all(PIPELINE_DEFINITIONS.map(commandsOf));
  return (program) => {
    const parent = program.command(name).description(description);
    for (const commands of all) commands[adder]?.(parent);
  };
}
