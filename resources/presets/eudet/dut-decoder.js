// The decoder of the preset's device under test, and a pattern for your own: see docs/eudaq.md.
/* eslint no-unused-vars: off, @typescript-eslint/no-unused-vars: off -- Beamdesk reads the three declarations. */

// The events that it reads, and the type of the planes that their hits belong to.
const description = 'PixelListEvent';
const chip = 'Timepix3';

// Each hit is four 16-bit words: sensor, column, row and charge. Block 1, if there is one, holds the time of each
// hit in ns after the trigger, as a 32-bit float.
function decode(event, hit) {
  const block = event.blocks.get(0);
  if (!block || block.length % 8 !== 0) throw new Error('block 0 does not hold whole hits');
  const word = (at) => block[at] | (block[at + 1] << 8);
  const times = event.blocks.get(1);
  const timeView = times && new DataView(times.buffer, times.byteOffset, times.byteLength);
  for (let at = 0; at < block.length; at += 8) {
    hit(word(at), word(at + 2), word(at + 4), word(at + 6), timeView?.getFloat32(at / 2, true));
  }
}
