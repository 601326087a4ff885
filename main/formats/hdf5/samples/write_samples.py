"""Writes the HDF5 files beside it, with h5py and PyTables. Hit i is in column 7 * i and row i, of trigger i // 2."""
import h5py
import numpy as np
import tables

i = np.arange(40)
VALUES = dict(column=7 * i, row=i, raw=i % 5 + 1, charge=i + 1, timestamp=25 * i + 100, trigger_number=i // 2)


def records(fields, **changed):
    return np.rec.fromarrays([{**VALUES, **changed}[name] for name, _ in fields], dtype=fields)


def corryvreckan(order):
    return [(name, order + kind) for name, kind in zip(VALUES, ['i4', 'i4', 'i4', 'f8', 'f8', 'u4'])]


with h5py.File('corryvreckan.h5', 'w') as file:
    file.create_dataset('Hits', data=records(corryvreckan('<')), chunks=(16,), compression='gzip')

with h5py.File('big-endian.h5', 'w') as file:
    file['run/chip0/Dut'] = records(corryvreckan('>'))

# As converters write it: without raw, and with a Unix time in ns.
with tables.open_file('converted.h5', 'w') as file:
    fields = [('column', 'i4'), ('row', 'i4'), ('charge', 'i4'), ('timestamp', 'u8'), ('trigger_number', 'u4')]
    hits = records(fields, timestamp=1700000000000000001 + 25 * i, trigger_number=0 * i)
    file.create_table('/', 'Dut', hits, filters=tables.Filters(5, 'blosc'))

with h5py.File('own-names.h5', 'w') as file:
    fields = [('sensor', 'S4'), ('chip', h5py.string_dtype()), ('c', '>u2'), ('r', '<i2'), ('trig', '>u8')]
    names = np.array(['a', 'b'] * 20, dtype=object)
    file['Hits'] = records(fields, sensor=names.astype('S4'), chip=names[::-1], c=7 * i + 1, r=i + 1, trig=i // 2)
    file['image'] = np.zeros((2, 2))
    file['elsewhere'] = h5py.ExternalLink('absent.h5', '/Hits')

with h5py.File('virtual.h5', 'w') as file:
    layout = h5py.VirtualLayout((40,), dtype=corryvreckan('<'))
    layout[:] = h5py.VirtualSource('absent.h5', 'Hits', (40,))
    file.create_virtual_dataset('Hits', layout)
