import { CLASSES, type ClassLayout, DESCRIBED_CLASSES, type Member, NUMBER_TYPES } from './classes.js';
import type { RootObject } from './object-writer.js';

/** ROOT's codes for what a member is, beside those of the numbers. */
const CODE = { counter: 6, bits: 15, array: 40, object: 61, any: 62, inline: 63, nullable: 64, text: 65 };
const BASE_CODES: Partial<Record<string, number>> = { TObject: 66, TNamed: 67 };
/** Of the members that are no pointers, those whose class is based on TObject. */
const TOBJECT_MEMBERS = ['TObjArray', 'TAxis'];

function baseElement(fName: string): RootObject {
  const { version, checksum } = CLASSES[fName];
  const described = { fType: BASE_CODES[fName], fTypeName: 'BASE', fBaseVersion: version, fMaxIndex1: checksum };
  return { className: 'TStreamerBase', fName, ...described };
}

function numberElement({ name, type, counter }: Member, owner: string, { version, members }: ClassLayout): RootObject {
  const [code, fSize] = NUMBER_TYPES[type]!;
  if (counter) {
    const counted = { fTitle: `[${counter}]`, fCountVersion: version, fCountName: counter, fCountClass: owner };
    return { className: 'TStreamerBasicPointer', fType: CODE.array + code, fSize, ...counted };
  }
  const ownCode = name === 'fBits' ? CODE.bits : code;
  const isCounter = members.some((member) => member.counter === name);
  return { className: 'TStreamerBasicType', fType: isCounter ? CODE.counter : ownCode, fSize };
}

function objectElement({ type, pointer }: Member): RootObject {
  if (pointer)
    return { className: 'TStreamerObjectPointer', fType: CODE[pointer], fTitle: pointer === 'inline' ? '->' : '' };
  if (type === 'TString') return { className: 'TStreamerString', fType: CODE.text };
  if (TOBJECT_MEMBERS.includes(type)) return { className: 'TStreamerObject', fType: CODE.object };
  return { className: 'TStreamerObjectAny', fType: CODE.any };
}

function streamerInfo(className: string, layout: ClassLayout): RootObject {
  const members = layout.members.map((member) => ({
    ...(NUMBER_TYPES[member.type] ? numberElement(member, className, layout) : objectElement(member)),
    fName: member.name,
    fTypeName: (member.pointer ?? member.counter) ? `${member.type}*` : member.type,
  }));
  return {
    className: 'TStreamerInfo',
    fName: className,
    fCheckSum: layout.checksum,
    fClassVersion: layout.version,
    fElements: { className: 'TObjArray', items: [...layout.bases.map(baseElement), ...members] },
  };
}

/** The description of a file's classes, by which any release of ROOT, and any other reader, can take them apart. */
export function streamerInfos(usedClasses: ReadonlySet<string>): RootObject {
  const used = Object.entries(DESCRIBED_CLASSES).filter(([className]) => usedClasses.has(className));
  return { className: 'TList', items: used.map(([className, layout]) => streamerInfo(className, layout)) };
}
