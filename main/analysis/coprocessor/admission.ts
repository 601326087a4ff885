import { ANSWER_CODE, MAX_PAYLOAD_BYTES, RequestError } from '../../../common/api/coprocessor.js';
import { SERVED_PIPELINES } from './served-pipelines.js';

/** Refuses what no batch may hold, so that one client's mistake cannot touch another's event. */
export function admit(pipeline: string, payload: Uint8Array): void {
  const served = SERVED_PIPELINES.get(pipeline);
  if (!served) {
    const known = [...SERVED_PIPELINES.keys()].join(', ');
    const message = `No pipeline ${JSON.stringify(pipeline.slice(0, 80))} is served. Choose from ${known}.`;
    throw new RequestError(ANSWER_CODE.unknownPipeline, message);
  }
  if (payload.length > MAX_PAYLOAD_BYTES) {
    const message = `The payload has more than ${MAX_PAYLOAD_BYTES} bytes. Send one event to a request.`;
    throw new RequestError(ANSWER_CODE.tooLarge, message);
  }
  const problem = served.problemOf(payload);
  if (problem === undefined) return;
  const message = `The payload is no event for ${pipeline}: ${problem}. See docs/coprocessor.md.`;
  throw new RequestError(ANSWER_CODE.badPayload, message);
}
