import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../text/errors.js';
import { formatQuantity, parseQuantity } from './units.js';

describe('parseQuantity', () => {
  it.each([
    ['4 GeV/c', 'MeV', 4000],
    ['700mV', 'V', 0.7],
    ['18.4µm', 'mm', 0.0184],
    ['10min', 's', 600],
    ['2MHz', 'Hz', 2e6],
    ['500MB', 'B', 5e8],
    ['1KiB', 'B', 1024],
    ['180deg', 'rad', Math.PI],
    ['1e-6 A', 'nA', 1000],
    ['−20 °C', 'degC', -20],
    ['500MeV', 'GeV', 0.5],
    ['0,735 V', 'V', 0.735],
    ['4,5GeV', 'GeV', 4.5],
    ['1,2345mm', 'mm', 1.2345],
    ['1.234V', 'V', 1.234],
    ['739mv', 'V', 0.739],
    ['4 gev/C', 'GeV', 4],
    ['2 Mhz', 'Hz', 2e6],
    ['5KHZ', 'Hz', 5000],
    ['12\u202f500 Hz', 'kHz', 12.5],
    ['1 234,567 ns', 'ns', 1234.567],
    ['1,000,000Hz', 'MHz', 1],
  ])('reads %s in %s exactly', (text, unit, value) => {
    expect(parseQuantity(text, unit, 'here')).toBe(value);
  });

  it('takes a bare number in the unit named for that', () => {
    expect(parseQuantity('1e3', 'mm', 'here', { bareUnit: 'um' })).toBe(1);
  });

  it.each([
    ['4', /no unit.*4GeV/],
    ['4ns', /measures time, not energy/],
    ['4meV', /Did you mean MeV/],
    ['1,234MeV', /thousands or decimals. Write 1234MeV or 1.234MeV/],
    ['1.234,5MeV', /not a number/],
    ['4 5GeV', /not a number/],
    ['0 0 80', /not a number/],
    ['1e999GeV', /too large/],
  ])('refuses %s as an energy', (text, message) => {
    const parse = () => parseQuantity(text, 'GeV', '--momentum');
    expect(parse).toThrow(InputError);
    expect(parse).toThrow(message);
  });

  it('never takes milli for mega', () => {
    expect(() => parseQuantity('2mhz', 'Hz', 'rate')).toThrow('may be mHz or MHz');
    expect(() => parseQuantity('739MV', 'V', 'threshold')).toThrow('unknown unit');
    expect(parseQuantity('2mHz', 'Hz', 'rate')).toBe(0.002);
  });

  it('gives back what formatQuantity wrote', () => {
    const values = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0);
    const roundTrip = fc.property(values, fc.constantFrom('eV', 'um', 'deg', 'min'), (value, unit) => {
      expect(parseQuantity(formatQuantity(value, unit), unit, 'here')).toBe(value);
    });
    fc.assert(roundTrip, { seed: 1 });
  });
});
