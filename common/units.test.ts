import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from './errors.js';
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
  ])('reads %s in %s exactly', (text, unit, value) => {
    expect(parseQuantity(text, unit, 'here')).toBe(value);
  });

  it('takes a bare number in the unit named for that', () => {
    expect(parseQuantity('1e3', 'mm', 'here', { bareUnit: 'um' })).toBe(1);
  });

  it.each([
    ['4', /no unit.*4GeV/],
    ['4ns', /measures time, not energy/],
    ['4gev', /Did you mean GeV/],
    ['4,5GeV', /decimal point/],
    ['1e999GeV', /too large/],
  ])('refuses %s as an energy', (text, message) => {
    const parse = () => parseQuantity(text, 'GeV', '--momentum');
    expect(parse).toThrow(InputError);
    expect(parse).toThrow(message);
  });

  it('gives back what formatQuantity wrote', () => {
    const values = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => value !== 0);
    const roundTrip = fc.property(values, fc.constantFrom('eV', 'um', 'deg', 'min'), (value, unit) => {
      expect(parseQuantity(formatQuantity(value, unit), unit, 'here')).toBe(value);
    });
    fc.assert(roundTrip, { seed: 1 });
  });
});
