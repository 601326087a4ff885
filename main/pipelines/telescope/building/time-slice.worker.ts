import { type MessagePort, workerData } from 'node:worker_threads';
import { messageOf } from '../../../../common/text/errors.js';
import type { Order, Reply } from './building-threads.js';
import type { BuildingRules } from './rules.js';
import { TimeSliceBuilder } from './time-slice-builder.js';

const { port, replies } = workerData as { port: MessagePort; replies: Int32Array };
const builder = new TimeSliceBuilder(true);
let rules: BuildingRules;

function answer(order: Order): Reply {
  try {
    rules = order.rules ?? rules;
    const { words } = order.task.list;
    const built = builder.build(rules, order.task);
    return { built, isInPlace: built.list.words === words };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

port.on('message', (order: Order) => {
  port.postMessage(answer(order));
  Atomics.add(replies, 0, 1);
  Atomics.notify(replies, 0);
});
