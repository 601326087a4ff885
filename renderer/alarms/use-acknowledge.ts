import { type Action, useAction } from '../engine/action.js';
import { api } from '../engine/api.js';
import { operator } from '../engine/operator.js';

export function useAcknowledge(): Action<number[]> {
  return useAction('Acknowledge', (ids: number[]) => api.alarms.acknowledge.mutate({ ids, by: operator.state.name }));
}
