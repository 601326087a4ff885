import { Crosshair, Microchip, Wrench } from 'lucide-react';
import { eudaqDeviceOf } from '../../common/eudaq/eudaq.js';
import { DUT_GROUPS } from '../../common/planes/dut-summary.js';
import type { PipelineEntry } from '../engine/pipeline-entry.js';
import { TuningView } from '../tuning/tuning-view.js';
import { AlignmentView } from './alignment/alignment-view.js';
import { DutView } from './dut/dut-view.js';
import { EventDisplay } from './event-display.js';
import { formerDraft } from './former-draft.js';
import { AbovePlots, BelowPlots } from './monitoring-panels.js';
import { Overview } from './overview.js';
import { captionOf, isUnaligned } from './shown.js';
import { SimulatorPanel } from './simulator-panel.js';

export const telescopeEntry: PipelineEntry = {
  kinds: ['telescope'],
  views: [
    { id: 'dut', title: 'DUT', group: 'Data', key: 'p', needsDut: true, Icon: Microchip, View: DutView },
    { id: 'alignment', title: 'Alignment', group: 'Data', key: 'g', Icon: Crosshair, View: AlignmentView },
    { id: 'tuning', title: 'Tuning', group: 'Operate', key: 'u', Icon: Wrench, View: TuningView },
  ],
  groupsInViews: DUT_GROUPS,
  Overview,
  EventDisplay,
  AbovePlots,
  BelowPlots,
  StartPanel: SimulatorPanel,
  firstDraftOf: formerDraft,
  barRate: { label: 'Tracks', rateHzOf: ({ trackRateHz }) => trackRateHz },
  moreExportsOf: ({ setup }) =>
    setup && eudaqDeviceOf(setup) ? [{ what: 'events', title: 'Events', formats: ['raw'] }] : [],
  captionOf,
  caveatOf: (shown) =>
    isUnaligned(shown) ? 'Not aligned: efficiencies, widths, pulls and χ² are not results.' : undefined,
};
