import { InputError } from '../../../../common/text/errors.js';
import { namedCoefficients } from '../../../../common/geometry/calibration.js';
import { regionText } from '../../../../common/geometry/named-regions.js';
import { formsTracks, isAtSameZ, MAX_PLANES, NO_TRACKS_REASON } from '../../../../common/geometry/geometry.js';
import { telescopeSettingsOf } from '../../../../common/telescope/telescope.js';
import type { Setup } from '../../../../common/setup/setup.js';
import { chipNames, loadChip } from '../../../formats/planes/chips.js';
import { SCINTILLATOR_SOURCE_NAME } from '../../../formats/mupix/packet.js';
import { layersOf } from '../layers.js';
import type { SetupSections } from '../../pipeline-definition.js';
import type { Reading, SetupTable } from '../../../formats/toml/reading.js';
import { TomlDocument, type TomlTable } from '../../../formats/toml/toml-document.js';
import { passiveSchema, placementOf, planeSchemaOf } from '../../../formats/planes/plane-schema.js';
import { readDetector } from './read-planes.js';

function check(setup: Setup, { report, notes }: Reading): void {
  const planes = setup.planes.map(({ geometry }) => geometry);
  const trackers = planes.filter(({ isDut }) => !isDut);
  if (planes.length > MAX_PLANES) {
    report(['planes', planes[MAX_PLANES].name], `there are ${planes.length} planes`, `Keep at most ${MAX_PLANES}`);
  }
  if (planes.length === 0) report(['planes'], 'there is no plane', 'Add a [planes.NAME]');
  else if (!formsTracks(planes) && setup.recording.keep === 'triggered') {
    const problem = `only frames with a track would be kept, and ${NO_TRACKS_REASON}`;
    report(['recording', 'keep'], problem, 'Set it to "everything"');
  }
  if (!formsTracks(planes)) notes.push(`There will be no tracks, since ${NO_TRACKS_REASON}.`);
  const [reference] = planes.filter(({ isReference }) => isReference);
  for (const plane of planes) {
    const keys = ['planes', plane.name];
    const zMm = plane.positionMm[2];
    const first = plane.isDut ? plane : trackers.find((other) => isAtSameZ(other, plane))!;
    if (first !== plane) report([...keys, 'position'], `${first.name} is at z = ${zMm}mm too`, 'Give each its own z');
    if (plane.isReference && plane !== reference) {
      report([...keys, 'role'], `${reference.name} is the reference already`, 'Make one of the two a tracker');
    }
    if (plane.name === SCINTILLATOR_SOURCE_NAME) report(keys, `the name "${plane.name}" is reserved`, 'Choose another');
    try {
      layersOf({ planes: [plane], scatterers: [] }, telescopeSettingsOf(setup));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      report([...keys, 'orientation'], error.problem, 'Tilt it less');
    }
  }
}

function tablesOf({ text, planes, chips, scatterers }: Setup): SetupTable[] {
  // Only the text tells the pixels listed in it from those in files.
  const written = new TomlDocument(text).root.planes as Partial<Record<string, TomlTable>> | undefined;
  const planeTables = planes.map((plane) => {
    const table = written?.[plane.geometry.name] ?? {};
    const { regions, calibration } = plane.geometry;
    const values = {
      ...plane,
      ...placementOf(plane.geometry),
      chipMask: table.chip_mask ?? [],
      chipMaskFile: table.chip_mask_file,
      analysisMask: table.analysis_mask ?? [],
      analysisMaskFile: table.analysis_mask_file,
      trimFile: table.trim_file,
      regions:
        regions && Object.fromEntries(regions.map((region) => [region.name, regionText(region, plane.geometry)])),
      calibration:
        calibration && !calibration.table && !table.calibration_file ? namedCoefficients(calibration) : undefined,
      calibrationFile: table.calibration_file,
    };
    return { keys: ['planes', plane.geometry.name], schema: planeSchemaOf(chips[plane.chip]), values };
  });
  const passiveTables = scatterers.map(({ name, zMm, materialBudget }) => ({
    keys: ['passive', name],
    schema: passiveSchema,
    values: { zMm, material: materialBudget },
  }));
  return [...planeTables, ...passiveTables];
}

export const telescopeSections: SetupSections = {
  names: ['planes', 'passive'],
  read: readDetector,
  check,
  tablesOf,
  declarations: () => [
    ...chipNames().map((name) => ({
      header: '[planes.NAME]',
      variant: `chip = "${name}"`,
      schema: planeSchemaOf(loadChip(name)),
    })),
    { header: '[passive.NAME]', schema: passiveSchema },
  ],
};
