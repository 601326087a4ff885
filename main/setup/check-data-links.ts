import type { Setup } from '../../common/setup/setup.js';
import type { Report } from '../formats/toml/problems.js';
import { definitionOf, PIPELINE_DEFINITIONS } from '../pipelines/definitions.js';
import { dataLinkOf } from './setup-tables.js';

/** Reports every device whose data the setup's pipeline cannot read. */
export function checkDataLinks(setup: Setup, report: Report): void {
  const { kind, linkFormats } = definitionOf(setup.pipeline.kind);
  for (const device of setup.devices) {
    const link = dataLinkOf(device, setup);
    if (!link || link.isAuxiliary || linkFormats.includes(link.format)) continue;
    const readers = PIPELINE_DEFINITIONS.filter((other) => other.linkFormats.includes(link.format));
    const choice = readers.map((reader) => `"${reader.kind}"`).join(' or ');
    report(
      ['devices', device.name, 'kind'],
      `the pipeline "${kind}" cannot read this device's data, whose format is "${link.format}"`,
      readers.length > 0 ? `Remove the device, or use the pipeline ${choice}` : 'Remove the device',
    );
  }
}
