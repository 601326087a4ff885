<?xml version="1.0" encoding="UTF-8"?>
<!-- Register map 1 of a MuPix telescope readout board; see docs/firmware.md.
     Writable registers and pixel bytes are 0 after power-up. Counters run freely and wrap at 32 bits. -->
<node id="mupix_readout">
  <node id="board" address="0x0000">
    <node id="magic" address="0x0" permission="r" description="0x4D555058"/>
    <node id="map_version" address="0x1" permission="r" description="1"/>
    <node id="planes" address="0x2" permission="r" description="Number of sensor ports"/>
    <node id="latch" address="0x3" permission="w" description="A write copies the clock and all latched counters"/>
    <node id="clock" address="0x4" mode="block" size="2" permission="r" description="Latched; ns, low word first"/>
  </node>
  <node id="run" address="0x0010">
    <node id="number" address="0x0" permission="rw" description="Goes into every packet"/>
    <node id="enable" address="0x1" permission="rw" description="0 to 1 starts a run; 1 to 0 stops the triggers, then flushes"/>
    <node id="busy" address="0x2" permission="r" description="1 from the start until the last packet has left"/>
    <node id="planes" address="0x3" permission="rw" description="Ports in use, from 0; also the scintillators' source number"/>
    <node id="packets_sent" address="0x10" mode="block" size="16" permission="r" description="By source, since the run's start"/>
  </node>
  <node id="data" address="0x0040">
    <node id="host" address="0x0" permission="rw" description="IPv4 address for hit packets; 127.0.0.1 is 0x7F000001"/>
    <node id="port" address="0x1" permission="rw" description="Its UDP port"/>
    <node id="max_bytes" address="0x2" permission="rw" description="Largest datagram"/>
  </node>
  <node id="scintillators" address="0x0050">
    <node id="singles" address="0x0" mode="block" size="2" permission="r" description="Latched; counts outside runs too"/>
    <node id="coincidences" address="0x2" permission="r" description="Latched; counts outside runs too"/>
    <node id="window" address="0x3" permission="rw" description="Coincidence window in ns"/>
  </node>
  <node id="plane" address="0x0100">
    <node id="select" address="0x0" permission="rw" description="The port that the other plane registers refer to"/>
    <node id="link" address="0x1" permission="r">
      <node id="locked" mask="0x00000001" permission="r" description="The chip's serial link is locked"/>
      <node id="errors" mask="0xFFFFFF00" permission="r" description="8b/10b errors; wraps at 24 bits"/>
    </node>
    <node id="hits" address="0x2" permission="r" description="Latched; every hit of the chip, outside runs too"/>
    <node id="threshold" address="0x4" permission="rw" description="DAC code"/>
    <node id="baseline" address="0x5" permission="rw" description="DAC code"/>
    <node id="injection" address="0x6" permission="rw" description="DAC code"/>
    <node id="pixels" address="0x8">
      <node id="pointer" address="0x0" permission="rw" description="Word of the pixel memory that the next access to data reaches"/>
      <node id="data" address="0x1" mode="port" size="4194304" permission="rw" description="Four pixels, lowest byte first, in the order row * columns + column; bit 7 masks, the rest is the trim"/>
      <node id="checksum" address="0x2" permission="r" description="CRC-32 of the columns * rows bytes that the chip holds"/>
    </node>
    <node id="pulser" address="0x10">
      <node id="pixel" address="0x0" permission="rw" description="row * columns + column; 0xFFFFFFFF for all"/>
      <node id="period" address="0x1" permission="rw" description="Between pulses, in ns"/>
      <node id="count" address="0x2" permission="rw" description="A write starts this many injections; reads those still to come"/>
    </node>
    <node id="dacs" address="0x40" mode="block" size="64" permission="rw" description="Bias DAC codes, in the chip file's order"/>
  </node>
</node>
