const aligned = (bytes: number): number => (bytes + 7) & ~7;

/** Several byte strings in one: each is a u32 length, four spare bytes, the content, and padding to 8 bytes. */
export function joinParts(parts: readonly ArrayBufferView[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + 8 + aligned(part.byteLength), 0));
  const view = new DataView(joined.buffer);
  let at = 0;
  for (const { buffer, byteOffset, byteLength } of parts) {
    view.setUint32(at, byteLength, true);
    joined.set(new Uint8Array(buffer, byteOffset, byteLength), at + 8);
    at += 8 + aligned(byteLength);
  }
  return joined;
}

/** Views of `joined`, on 8-byte boundaries if it starts on one. */
export function splitParts(joined: Uint8Array): Uint8Array[] {
  const view = new DataView(joined.buffer, joined.byteOffset, joined.length);
  const parts: Uint8Array[] = [];
  for (let at = 0; at < joined.length; at += 8 + aligned(view.getUint32(at, true))) {
    parts.push(joined.subarray(at + 8, at + 8 + view.getUint32(at, true)));
  }
  return parts;
}

export function wordsIn({ buffer, byteOffset, length }: Uint8Array): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length / 4);
}
