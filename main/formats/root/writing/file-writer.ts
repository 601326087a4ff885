import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import type { Provenance } from '../../columns/column-types.js';
import { LARGE_FILE } from '../root-file.js';
import { ByteWriter } from './byte-writer.js';
import { ObjectWriter, type RootObject } from './object-writer.js';
import {
  compressed,
  COMPRESSION,
  FIRST_RECORD,
  keyBytesOf,
  type KeyFields,
  RecordWriter,
  type WrittenKey,
} from './record-writer.js';
import { streamerInfos } from './streamer-infos.js';

/** The release whose layouts are written. */
const ROOT_VERSION = 62400;
/** These versions have positions of 64 bits. */
const VERSIONS = { directory: 1005, freeSegment: 1001 };
const DIRECTORY_BYTES = 60;
const FREE_SEGMENT_BYTES = 18;
/** A ROOT that adds to the file takes its room from the free segment at the end. */
const FREE_BYTES = 2e9;

interface Directory {
  key: KeyFields;
  position: number;
  /** From its position to its own fields. */
  nameBytes: number;
  uuid: Buffer;
  keys: Buffer[];
}

/** Writes a new ROOT file. It can be read only once it is closed. */
export class RootFileWriter {
  readonly records: RecordWriter;
  private readonly top: Directory;
  private readonly folders = new Map<string, Directory>();
  private readonly usedClasses = new Set<string>();

  constructor(path: string) {
    this.records = new RecordWriter(path);
    const key = { className: 'TFile', name: basename(path), title: '', directory: 0 };
    this.top = this.addDirectory(key, new ByteWriter().text(key.name).text(key.title).bytes);
  }

  /** Names must differ within a folder. */
  add(object: RootObject, name: string, folder?: string): void {
    const directory = folder === undefined ? this.top : this.folder(folder);
    const title = (object.fTitle ?? '') as string;
    directory.keys.push(this.appendObject(object, { name, title, directory: directory.position }).bytes);
  }

  /** Calls `addLast`, and closes the file also if that fails. The provenance becomes TObjStrings, a list in JSON. */
  close(provenance: Provenance, addLast: () => void): void {
    try {
      addLast();
      for (const [name, value] of Object.entries(provenance))
        this.add({ className: 'TObjString', fString: Array.isArray(value) ? JSON.stringify(value) : value }, name);
      const infos = { name: 'StreamerInfo', title: '', directory: FIRST_RECORD };
      const description = this.appendObject(streamerInfos(this.usedClasses), infos);
      for (const directory of [...this.folders.values(), this.top]) this.finishDirectory(directory);
      this.writeHeader(description, this.appendFreeSegment());
    } finally {
      this.records.close();
    }
  }

  private appendObject(object: RootObject, fields: Omit<KeyFields, 'className'>): WrittenKey {
    const key = { ...fields, className: object.className };
    const { bytes } = new ObjectWriter(keyBytesOf(key), this.usedClasses).object(object.className, object);
    return this.records.append(key, bytes, compressed(bytes));
  }

  private folder(name: string): Directory {
    if (!this.folders.has(name))
      this.folders.set(
        name,
        this.addDirectory({ className: 'TDirectory', name, title: name, directory: FIRST_RECORD }),
      );
    return this.folders.get(name)!;
  }

  /** Its fields are filled in at the end. Only the top directory repeats its `names` before them. */
  private addDirectory(key: KeyFields, names: Buffer = Buffer.alloc(0)): Directory {
    const { position, bytes } = this.records.append(key, Buffer.concat([names], names.length + DIRECTORY_BYTES));
    if (position > FIRST_RECORD) this.top.keys.push(bytes);
    const uuid = new ByteWriter().integer(2, 1).raw(randomBytes(16)).bytes;
    return { key, position, nameBytes: bytes.length + names.length, uuid, keys: [] };
  }

  private finishDirectory({ key, position, nameBytes, uuid, keys }: Directory): void {
    const { records } = this;
    const listed = new ByteWriter().integer(4, keys.length).raw(Buffer.concat(keys));
    const list = records.append({ ...key, directory: position }, listed.bytes);
    const fields = new ByteWriter()
      .integer(2, VERSIONS.directory)
      .integer(4, records.date, records.date, list.storedBytes, nameBytes)
      .integer(8, position, key.directory, list.position)
      .raw(uuid);
    records.writeAt(position + nameBytes, fields.bytes);
  }

  private appendFreeSegment(): WrittenKey {
    const key = { ...this.top.key, directory: FIRST_RECORD };
    const end = this.records.end + keyBytesOf(key) + FREE_SEGMENT_BYTES;
    const last = FREE_BYTES * (1 + Math.floor(end / FREE_BYTES));
    return this.records.append(key, new ByteWriter().integer(2, VERSIONS.freeSegment).integer(8, end, last).bytes);
  }

  private writeHeader(description: WrittenKey, free: WrittenKey): void {
    const [freeSegments, positionBytes] = [1, 8];
    const header = new ByteWriter()
      .raw(Buffer.from('root'))
      .integer(4, LARGE_FILE + ROOT_VERSION, FIRST_RECORD)
      .integer(8, this.records.end, free.position)
      .integer(4, free.storedBytes, freeSegments, this.top.nameBytes)
      .integer(1, positionBytes)
      .integer(4, COMPRESSION)
      .integer(8, description.position)
      .integer(4, description.storedBytes)
      .raw(this.top.uuid);
    this.records.writeAt(0, header.bytes);
  }
}
