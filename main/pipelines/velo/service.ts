import type { Pipeline } from '../../dataplane/pipeline.js';
import { type PacketFormat, packetProblem } from '../../formats/velo/packet.js';
import type { ServedPipeline } from '../served-pipeline.js';
import { veloReply } from './results.js';

export const veloService = (format: PacketFormat, create: () => Pipeline): ServedPipeline => ({
  create,
  problemOf: (payload) => packetProblem(format, payload),
  packetOf: (payload) => payload,
  repliesOf: (input, results, length) => Array.from({ length }, (_, event) => veloReply(input, results, event)),
});
