/** How one of ROOT's classes lies in a file: its bases, and then its members. */
export interface ClassLayout {
  version: number;
  /** ROOT compares it with that of its own class of this version, and warns if they differ. */
  checksum: number;
  bases: string[];
  members: Member[];
}

export interface Member {
  name: string;
  type: string;
  /** `inline` is a pointer that is never null, whose object is written in its place. */
  pointer?: 'nullable' | 'inline';
  /** For an array: the member that holds its length. */
  counter?: string;
}

/** ROOT's code for each type, and its bytes. */
export const NUMBER_TYPES: Partial<Record<string, [code: number, sizeBytes: number]>> = {
  char: [1, 1],
  short: [2, 2],
  int: [3, 4],
  float: [5, 4],
  double: [8, 8],
  'unsigned char': [11, 1],
  'unsigned short': [12, 2],
  'unsigned int': [13, 4],
  Long64_t: [16, 8],
  bool: [18, 1],
  'TH1::EBinErrorOpt': [3, 4],
  'TH1::EStatOverflows': [3, 4],
};

const POINTERS = { '*': 'nullable', '&': 'inline' } as const;

/** Each group is a type and the members that have it: `int: fFirst fLast`, `TList*: fAliases`, `double[fSize]: fBuffer`. */
function layout(version: number, checksum: number, bases: string[], ...groups: string[]): ClassLayout {
  const members = groups.flatMap((group) => {
    const [, type, mark, counter, names] = /^(.+?)([*&])?(?:\[(\w+)\])?: (.+)$/.exec(group)!;
    return names.split(' ').map((name) => ({ name, type, pointer: POINTERS[mark as '*' | '&'], counter }));
  });
  return { version, checksum, bases, members };
}

const leaf = (checksum: number, type: string): ClassLayout =>
  layout(1, checksum, ['TLeaf'], `${type}: fMinimum fMaximum`);

const DRAWN = ['TNamed', 'TAttLine', 'TAttFill', 'TAttMarker'];

/** The classes that a file describes to its readers, as of ROOT 6.24. Every reader knows lists, arrays and strings. */
export const DESCRIBED_CLASSES: Record<string, ClassLayout> = {
  TObject: layout(1, 0x901bc02d, [], 'unsigned int: fUniqueID fBits'),
  TNamed: layout(1, 0xdfb74a3c, ['TObject'], 'TString: fName fTitle'),
  TObjString: layout(1, 0x9c8e4800, ['TObject'], 'TString: fString'),
  TAttLine: layout(2, 0x94074549, [], 'short: fLineColor fLineStyle fLineWidth'),
  TAttFill: layout(2, 0xffd92a92, [], 'short: fFillColor fFillStyle'),
  TAttMarker: layout(2, 0x291d8bec, [], 'short: fMarkerColor fMarkerStyle', 'float: fMarkerSize'),
  'ROOT::TIOFeatures': layout(1, 0x1aa12f10, [], 'unsigned char: fIOBits'),
  TTree: layout(
    20,
    0x7264e07f,
    DRAWN,
    'Long64_t: fEntries fTotBytes fZipBytes fSavedBytes fFlushedBytes',
    'double: fWeight',
    'int: fTimerInterval fScanField fUpdate fDefaultEntryOffsetLen fNClusterRange',
    'Long64_t: fMaxEntries fMaxEntryLoop fMaxVirtualSize fAutoSave fAutoFlush fEstimate',
    'Long64_t[fNClusterRange]: fClusterRangeEnd fClusterSize',
    'ROOT::TIOFeatures: fIOFeatures',
    'TObjArray: fBranches fLeaves',
    'TList*: fAliases',
    'TArrayD: fIndexValues',
    'TArrayI: fIndex',
    'TVirtualIndex*: fTreeIndex',
    'TList*: fFriends fUserInfo',
    'TBranchRef*: fBranchRef',
  ),
  TBranch: layout(
    13,
    0x10978aac,
    ['TNamed', 'TAttFill'],
    'int: fCompress fBasketSize fEntryOffsetLen fWriteBasket',
    'Long64_t: fEntryNumber',
    'ROOT::TIOFeatures: fIOFeatures',
    'int: fOffset fMaxBaskets fSplitLevel',
    'Long64_t: fEntries fFirstEntry fTotBytes fZipBytes',
    'TObjArray: fBranches fLeaves fBaskets',
    'int[fMaxBaskets]: fBasketBytes',
    'Long64_t[fMaxBaskets]: fBasketEntry fBasketSeek',
    'TString: fFileName',
  ),
  TLeaf: layout(
    2,
    0x6d1e8152,
    ['TNamed'],
    'int: fLen fLenType fOffset',
    'bool: fIsRange fIsUnsigned',
    'TLeaf*: fLeafCount',
  ),
  TLeafB: leaf(0x0f1e4b5e, 'char'),
  TLeafS: leaf(0x150ceecf, 'short'),
  TLeafI: leaf(0x7e6aae19, 'int'),
  TLeafL: leaf(0xde320862, 'Long64_t'),
  TLeafF: leaf(0x3add9d72, 'float'),
  TLeafD: leaf(0x118e8776, 'double'),
  TAttAxis: layout(
    4,
    0x5c6fff3e,
    [],
    'int: fNdivisions',
    'short: fAxisColor fLabelColor fLabelFont',
    'float: fLabelOffset fLabelSize fTickLength fTitleOffset fTitleSize',
    'short: fTitleColor fTitleFont',
  ),
  TAxis: layout(
    10,
    0x5a496e70,
    ['TNamed', 'TAttAxis'],
    'int: fNbins',
    'double: fXmin fXmax',
    'TArrayD: fXbins',
    'int: fFirst fLast',
    'unsigned short: fBits2',
    'bool: fTimeDisplay',
    'TString: fTimeFormat',
    'THashList*: fLabels',
    'TList*: fModLabs',
  ),
  TH1: layout(
    8,
    0x1c3740c4,
    DRAWN,
    'int: fNcells',
    'TAxis: fXaxis fYaxis fZaxis',
    'short: fBarOffset fBarWidth',
    'double: fEntries fTsumw fTsumw2 fTsumwx fTsumwx2 fMaximum fMinimum fNormFactor',
    'TArrayD: fContour fSumw2',
    'TString: fOption',
    'TList&: fFunctions',
    'int: fBufferSize',
    'double[fBufferSize]: fBuffer',
    'TH1::EBinErrorOpt: fBinStatErrOpt',
    'TH1::EStatOverflows: fStatOverflows',
  ),
  TH1D: layout(3, 0xf9b1569f, ['TH1', 'TArrayD']),
  TH2: layout(5, 0x0182347f, ['TH1'], 'double: fScalefactor fTsumwy fTsumwy2 fTsumwxy'),
  TH2D: layout(4, 0x7fba82f0, ['TH2', 'TArrayD']),
};

const element = (version: number, ...groups: string[]): ClassLayout =>
  layout(version, 0, ['TStreamerElement'], ...groups);

/** With those of which the description itself is made, and which need no checksum. */
export const CLASSES: Record<string, ClassLayout> = {
  ...DESCRIBED_CLASSES,
  // Only as a base, whose version and checksum a description names.
  TArrayD: layout(1, 0x7139ef34, []),
  TStreamerInfo: layout(9, 0, ['TNamed'], 'unsigned int: fCheckSum', 'int: fClassVersion', 'TObjArray*: fElements'),
  TStreamerElement: layout(
    4,
    0,
    ['TNamed'],
    'int: fType fSize fArrayLength fArrayDim fMaxIndex0 fMaxIndex1 fMaxIndex2 fMaxIndex3 fMaxIndex4',
    'TString: fTypeName',
  ),
  TStreamerBase: element(3, 'int: fBaseVersion'),
  TStreamerBasicType: element(2),
  TStreamerBasicPointer: element(2, 'int: fCountVersion', 'TString: fCountName fCountClass'),
  TStreamerString: element(2),
  TStreamerObject: element(2),
  TStreamerObjectAny: element(2),
  TStreamerObjectPointer: element(2),
};
