import { expect, it } from 'vitest';
import { planesNamed } from '../../hit-files.fixture.js';
import { ClusterLog } from './cluster-log.js';

it('keeps one trigger in five of a plane that reads every tenth', () => {
  const log = new ClusterLog(planesNamed('a').planes[0], 0, false, 5);
  for (let event = 0; event < 50; event++) log.addHit(10 * event + 1, event, event);
  expect([log.count, log.key(1)]).toEqual([10, 51]);
});
