import { onTestFinished } from 'vitest';
import { FakeJob } from '../control/analyses/fake-job.fixture.js';
import { CampaignFolder } from '../campaign/store/campaign-folder.js';
import { scratchFolder } from '../test-data.fixture.js';
import { EngineClient } from './client.js';
import { serveCampaign } from './serve-campaign.js';

/** An engine on loopback whose analyses are fakes. With `outcome`, each ends at once with those snapshot fields. */
export async function servedCampaign({
  outcome = undefined,
  folder = new CampaignFolder(scratchFolder()),
  ...options
} = {}) {
  const jobs = [];
  const createJob = (request) => {
    const job = new FakeJob(request);
    jobs.push(job);
    if (outcome) setImmediate(() => job.end(outcome));
    return job;
  };
  const served = await serveCampaign(folder, { createJob, ...options });
  let closed;
  const close = () => (closed ??= served.close());
  onTestFinished(close);
  return { folder, jobs, close, engine: served.engine, address: served.address, client: connect(served.address) };
}

export function connect(address, name = undefined) {
  const client = new EngineClient(address, name);
  onTestFinished(() => client.close());
  return client;
}
