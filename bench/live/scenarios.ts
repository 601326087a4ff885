/** A preset, and parameters as `--set` takes them. */
export interface Scenario {
  preset: string;
  settings: Record<string, string>;
  durationS: number;
}

/** The RICH as a level-0 trigger in a continuous beam. */
export function levelZeroSettings(rateHz: number, packetPeriodUs: number): Record<string, string> {
  return {
    'trigger.low_latency': 'true',
    'trigger.deadline': '1ms',
    'trigger.batch_timer': '0.04ms',
    'trigger.batch_events': '8192',
    'pipeline.link_timeout': '50ms',
    'recording.keep': 'nothing',
    'simulation.beam_rate': `${rateHz}Hz`,
    'simulation.packet_period': `${packetPeriodUs}us`,
    'simulation.spill_off': '0s',
  };
}

export const SCENARIOS: Record<string, Scenario> = {
  telescope: {
    preset: 'mupix-desy',
    settings: {
      'simulation.repeat_beam': 'true',
      // Pixels' dead time and shared clusters leave 78 tracks of 100 particles, which makes 16 M a second.
      'simulation.beam_rate': '20.5MHz',
      'simulation.spot_x': '0.5mm',
      'simulation.spot_y': '0.5mm',
      'readout.max_packet': '8972B',
      // So dense a beam has few frames, and one batch of them leaves most of a GPU idle.
      'trigger.batches_in_flight': '8',
    },
    durationS: 8,
  },
  'rich-2mhz': { preset: 'na62-rich', settings: levelZeroSettings(2e6, 125), durationS: 30 },
  'rich-10mhz': {
    preset: 'na62-rich',
    settings: { ...levelZeroSettings(1e7, 25), 'simulation.spill_on': '4.8s', 'simulation.spill_off': '1s' },
    // Three spills, and half of the pause after them.
    durationS: 16.9,
  },
};
