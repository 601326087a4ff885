import { createSocket, type RemoteInfo } from 'node:dgram';
import { once } from 'node:events';
import type { Setup } from '../../../common/setup/setup.js';
import type { ActiveFault } from '../../../common/setup/simulation.js';
import type { AddressTable } from '../../protocols/ipbus/address-table.js';
import { IpbusTarget } from '../../protocols/ipbus/target.js';
import { Random, STREAMS } from '../random.js';
import { BoardRegisters } from './board-registers.js';
import { Board } from './board.js';
import { DataPort } from './data-port.js';
import type { Detector } from './detector.js';
import { FaultyLink } from '../emulators/faulty-link.js';

/** The MuPix readout board on a loopback UDP port. */
export class BoardEmulator {
  readonly board: Board;
  private readonly socket = createSocket('udp4');
  private readonly data = new DataPort();
  private readonly link: FaultyLink;
  private readonly registers: BoardRegisters;
  private readonly target: IpbusTarget;
  private readonly random: Random;
  private ipbusLossShare = 0;

  constructor(setup: Setup, table: AddressTable, detector: Detector) {
    this.random = new Random(detector.beamLine.settings.seed, STREAMS.readout);
    this.link = new FaultyLink((datagram) => this.data.send(datagram), this.random);
    this.board = new Board(setup, detector, this.link);
    this.registers = new BoardRegisters(table, this.board);
    this.target = new IpbusTarget(this.registers);
    this.socket.on('message', (request, sender) => this.answer(request, sender));
  }

  /** Returns the port; 0 takes any free one. */
  async listen(port: number): Promise<number> {
    await once(this.socket.bind(port, '127.0.0.1'), 'listening');
    // A board does not learn what becomes of its packets.
    this.socket.on('error', () => undefined);
    return this.socket.address().port;
  }

  setFaults(faults: readonly ActiveFault[]): void {
    this.link.setFaults(faults);
    this.ipbusLossShare = faults.find((fault) => fault.kind === 'lost-ipbus-packets')?.share ?? 0;
  }

  cutLink(): void {
    this.link.isCut = true;
  }

  restoreLink(): void {
    this.link.isCut = false;
  }

  powerCycle(): void {
    this.board.powerCycle();
    this.registers.powerCycle();
    this.target.reset();
  }

  async close(): Promise<void> {
    this.board.close();
    this.link.close();
    await this.data.close();
    await new Promise<void>((resolve) => this.socket.close(resolve));
  }

  private answer(request: Uint8Array, sender: RemoteInfo): void {
    if (this.isLost()) return;
    const reply = this.target.handle(request);
    if (reply && !this.isLost()) this.socket.send(reply, sender.port, sender.address);
  }

  private isLost(): boolean {
    return this.link.isCut || this.random.uniform() < this.ipbusLossShare;
  }
}
