import { z } from 'zod';
import { alarmSettingsSchema, recordingSettingsSchema, runSettingsSchema } from '../../common/setup/setup.js';
import { simulationSchema } from '../../common/setup/simulation.js';
import { triggerSettingsSchema } from '../../common/trigger/trigger.js';
import { flagged } from '../formats/toml/fields.js';

export const headSchema = z.strictObject({
  name: z.string().min(1).max(200).describe('What the setup is called in lists of runs'),
  description: z.string().describe('What it is, in a sentence').default(''),
});

const runLimits = flagged(runSettingsSchema, { isLive: true }, ['maxDurationS', 'maxEvents', 'maxSizeB', 'rollOver']);

/** The sections that setups have whatever their pipeline. */
export const SECTIONS = {
  trigger: flagged(triggerSettingsSchema, { isExpert: true }),
  run: flagged(runLimits, { isExpert: true }, ['drainTimeoutS', 'deviceTimeoutS']),
  recording: flagged(recordingSettingsSchema, { isExpert: true }),
  alarms: flagged(alarmSettingsSchema, { isLive: true }),
  simulation: flagged(simulationSchema, { isExpert: true }, ['external', 'clockStartNs', 'sequenceStart']),
};

export const kindField = (kinds: string[], description: string): z.ZodType =>
  z.enum(kinds).meta({ description, isExpert: true });
