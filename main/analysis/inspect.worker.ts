import { serve } from '../runtime/thread.js';
import { describeFiles } from './describe-files.js';
import { inspectFiles } from './inspect-files.js';

const service = { inspectFiles, describeFiles };
export type InspectionService = typeof service;

serve(service);
