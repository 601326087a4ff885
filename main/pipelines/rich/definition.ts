import { builtInChannelMap, type ChannelMap } from '../../../common/rich/rich-lattice.js';
import { richLiveSchema, type RichLiveSettings } from '../../../common/rich/rich-live.js';
import { richSettingsSchema, UNLIMITED_WORK } from '../../../common/rich/rich.js';
import type { Setup } from '../../../common/setup/setup.js';
import { InputError } from '../../../common/text/errors.js';
import { readChannelMap } from '../../formats/na62/channel-map.js';
import type { FragmentFormat } from '../../formats/na62/fragment-index.js';
import type { PipelineDefinition } from '../pipeline-definition.js';
import { MAX_LINKS } from './building/batch-layout.js';
import { LinkMerger } from './building/link-merger.js';
import { SPILL_PROFILE, SpillProfile } from './building/spill-profile.js';
import { compareDecisions } from './live/comparison.js';
import { richMonitoring } from './live/monitoring.js';
import { RichResponder } from './live/responder.js';
import { richSelector } from './live/selector.js';
import { unbiasedPackets } from './live/thinning.js';
import { warmUpMgp } from './live/warm-up.js';
import { checkRadii, richPipeline } from './pipeline.js';
import { ringTable } from './ring-table.js';
import { richService } from './service.js';

/** Enough to find one with a ring for the display. */
const DETAILED_EVENTS = 4;

export function channelMapOf({ channelMap }: RichLiveSettings, { files }: Setup): ChannelMap {
  return channelMap === undefined ? builtInChannelMap() : readChannelMap(channelMap, files[channelMap]);
}

function linksOf({ devices }: Setup): { format: FragmentFormat; links: number } {
  const formats = devices.flatMap(({ kind, settings }) =>
    kind === 'tel62' ? [settings.format as FragmentFormat] : [],
  );
  if (formats.length === 0 || formats.length > (formats.includes('m2egp') ? 1 : MAX_LINKS)) {
    const remedy = `Give 1 to ${MAX_LINKS} devices of the kind "tel62" with format "mgp", or one with "m2egp"`;
    throw new InputError('devices', `the RICH cannot be read from these ${formats.length} boards`, remedy);
  }
  return { format: formats[0], links: formats.length };
}

export const richDefinition: PipelineDefinition<typeof richLiveSchema> = {
  kind: 'rich',
  title: 'RICH rings',
  schema: richLiveSchema,
  linkFormats: ['mgp', 'm2egp'],
  runColumns: ['events', 'condition.accepted'],
  trendedFigures: ['hits_per_event', 'rings_per_event', 'condition.accepted'],
  offlineSchema: richSettingsSchema,
  settingsOfOlderRuns: { maxWork: UNLIMITED_WORK },
  keySettings: ['finder'],
  tables: { rings: ringTable },
  service: richService,
  parts: {
    simulation: 'main/simulation/rich/declaration.js',
    analysis: 'main/analysis/rich/declaration.js',
    commands: 'main/cli/rich/declaration.js',
  },
  thinning: {
    module: 'main/pipelines/rich/live/thinning.js',
    unbiasedPackets: (packets, setup) => unbiasedPackets(packets, linksOf(setup).format, setup.recording.prescale),
  },
  create(settings, setup, options) {
    checkRadii(settings);
    const detailedEvents = options?.isDetailed ? Infinity : DETAILED_EVENTS;
    const reconstruction = {
      settings,
      channelMap: channelMapOf(settings, setup),
      detailedEvents,
      isLowLatency: setup.trigger.lowLatency,
    };
    const merging = { ...linksOf(setup), linkTimeoutMs: settings.linkTimeoutMs, detailedEvents };
    const pipeline = richPipeline(reconstruction);
    // Merged events are taken in their order of arrival, with no clock.
    const hasClock = merging.format === 'mgp';
    const responder = new RichResponder(settings.latePolicy, setup.trigger.deadlineMs);
    return {
      ...pipeline,
      histograms: [...pipeline.histograms, ...(hasClock ? [SPILL_PROFILE] : [])],
      maxInputWords: () => 0,
      createBuilder: (histograms) =>
        new LinkMerger(merging, new SpillProfile(histograms?.find(SPILL_PROFILE.id)?.bins)),
      warmUpPackets: hasClock ? () => warmUpMgp(merging.links) : undefined,
      ...richMonitoring(reconstruction),
      compare: compareDecisions,
      respond: settings.parasitic ? undefined : (batch, send) => responder.respond(batch, send),
      createSelector: (prescale, keep) => richSelector({ prescale, deadlineMs: setup.trigger.deadlineMs }, keep),
    };
  },
};
