import { SegmentedControl } from '@mantine/core';
import { Fragment, type ReactNode, useState } from 'react';
import type { ParameterInfo } from '../../common/parameters/parameters.js';
import type { Setup } from '../../common/setup/setup.js';
import { useControl } from '../engine/live.js';
import { useStore } from '../engine/store.js';
import { formatQuantity, formatRate } from '../format.js';
import { pending } from './pending.js';
import { type Held, heldValues, verdictOf } from './read-back.js';
import { SettingField } from './setting-field.js';
import { keyOf, limitsOf, readBackText, SettingName, SettingsTable } from './settings-table.js';
import { directionOf, ThresholdHeight } from './threshold-height.js';

const ALL = 'All planes';
const CHIP_SETTING = /^(threshold|baseline|injection|dacs\..+)$/;

function PlaneLink({ name }: { name: string }): ReactNode {
  const devices = useControl((snapshot) => snapshot.devices);
  const readout = devices.find(({ values }) => values.some(({ path }) => path.startsWith(`${name}.`)));
  const readingOf = (key: string): number | null =>
    readout?.readings.find(({ path }) => path === `${name}.${key}`)?.value ?? null;
  const errorsHz = readingOf('link_error_rate');
  let [tone, text, rate] = ['good', 'link good', formatRate(readingOf('hit_rate'))];
  if (!readout) [tone, text, rate] = ['neutral', 'not read', ''];
  else if (!readout.isConnected) [tone, text, rate] = ['error', `no link to ${readout.name}`, ''];
  else if (readout.conditions.some(({ code, subject }) => code === 'link-unlocked' && subject === name)) {
    [tone, text, rate] = ['error', 'link not locked', ''];
  } else if (errorsHz) [tone, text, rate] = ['warning', 'link errors', formatQuantity(errorsHz, 'Hz')];
  return (
    <small className="verdict plane-link" data-tone={tone}>
      {text} <span>{rate}</span>
    </small>
  );
}

function ReadBack({ path, held }: { path: string; held: Held | undefined }): ReactNode {
  const isEntered = useStore(pending, ({ values }) => path in values);
  const { tone, word } = verdictOf(held);
  return (
    <small
      className="verdict"
      data-tone={isEntered && tone === 'good' ? 'warning' : tone}
      data-read-back={path}
      title={word}
    >
      {tone === 'good' ? (isEntered ? 'still ' : '✓ ') : word === 'differs' ? 'differs: ' : word}
      {(tone === 'good' || word === 'differs') && <span>{readBackText(held)}</span>}
    </small>
  );
}

interface PlanesProps {
  setup: Setup;
  parameters: ParameterInfo[];
}

function Matrix({ setup, parameters, held }: PlanesProps & { held: Map<string, Held> }): ReactNode {
  const names = setup.planes.map(({ geometry }) => geometry.name);
  return (
    <table className="data-table plane-matrix" style={{ minWidth: `${19.5 + 6.5 * names.length}rem` }}>
      <thead>
        <tr>
          <th scope="col">Requested, and read back</th>
          <th scope="col">{ALL}</th>
          {names.map((name) => (
            <th key={name} scope="col">
              <b>{name}</b>
              <PlaneLink name={name} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...new Set(parameters.map(keyOf))].map((key) => {
          const row = parameters.filter((parameter) => keyOf(parameter) === key);
          return (
            <Fragment key={key}>
              <tr>
                <th scope="row">
                  <SettingName parameter={row[0]} />
                </th>
                <td>
                  <SettingField parameters={row} label={`${key} of all planes`} />
                  <small>{limitsOf(row[0])}</small>
                </td>
                {names.map((name) => {
                  const path = `${name}.${key}`;
                  const own = row.filter((parameter) => parameter.path === path);
                  return (
                    <td key={name}>
                      {own.length > 0 && <SettingField parameters={own} label={path} />}
                      {own.length > 0 && <ReadBack path={path} held={held.get(path)} />}
                    </td>
                  );
                })}
              </tr>
              {key === 'threshold' && (
                <tr>
                  <th scope="row" colSpan={2}>
                    Distance from the baseline<small>A smaller one is a lower threshold</small>
                  </th>
                  {setup.planes.map((plane) => (
                    <td key={plane.geometry.name}>
                      <ThresholdHeight plane={plane} chip={setup.chips[plane.chip]} />
                    </td>
                  ))}
                </tr>
              )}
            </Fragment>
          );
        })}
      </tbody>
    </table>
  );
}

/** Thresholds and DACs: all planes side by side, or one in full. */
export function PlanesPanel({ setup, parameters }: PlanesProps): ReactNode {
  const held = heldValues(useControl(({ devices }) => devices));
  const [chosen, setChosen] = useState(ALL);
  const plane = setup.planes.find(({ geometry }) => geometry.name === chosen);
  const shown = plane ? [plane] : setup.planes;
  const own = parameters.filter(
    (parameter) =>
      CHIP_SETTING.test(keyOf(parameter)) &&
      shown.some(({ geometry }) => parameter.path.startsWith(`${geometry.name}.`)),
  );
  return (
    <section className="panel stack settings" aria-label="Planes">
      <div className="controls">
        <SegmentedControl
          size="xs"
          aria-label="Plane"
          data={[ALL, ...setup.planes.map(({ geometry }) => geometry.name)]}
          value={plane ? chosen : ALL}
          onChange={setChosen}
        />
        <p className="remark">{[...new Set(shown.map(({ chip }) => directionOf(setup.chips[chip])))].join(' ')}</p>
      </div>
      {plane ? (
        <>
          <div className="controls plane-facts">
            <span>
              Sensor <b>{plane.serial || 'without a serial'}</b>
              <PlaneLink name={chosen} />
            </span>
            <span>
              Threshold from the baseline: <ThresholdHeight plane={plane} chip={setup.chips[plane.chip]} />
            </span>
            {['chip_mask', 'trims'].map((key) => (
              <span key={key}>
                {key === 'trims' ? 'Trimmed' : 'Masked on the chip'}
                <ReadBack path={`${chosen}.${key}`} held={held.get(`${chosen}.${key}`)} />
              </span>
            ))}
          </div>
          <SettingsTable parameters={own} held={held} />
        </>
      ) : (
        <div className="plane-scroll">
          <Matrix setup={setup} parameters={own} held={held} />
        </div>
      )}
    </section>
  );
}
