import { readFileSync } from 'node:fs';
import { openFile } from 'jsroot/io';
import { treeProcess, TSelector } from 'jsroot/tree';

/** With jsroot, which ROOT's own authors have written. */
export const openRoot = (path) => openFile(new Uint8Array(readFileSync(path)).buffer);

/** Each branch's values, by its name. */
export async function readTree(path, name) {
  const tree = await (await openRoot(path)).readObject(name);
  const columns = Object.fromEntries(tree.fBranches.arr.map(({ fName }) => [fName, []]));
  const selector = new TSelector();
  for (const branch of Object.keys(columns)) selector.addBranch(branch);
  selector.Process = () => Object.entries(selector.tgtobj).forEach(([branch, value]) => columns[branch].push(value));
  if (tree.fEntries > 0) await treeProcess(tree, selector);
  return columns;
}

/** jsroot gives a character for each byte. */
export async function readText(path, name) {
  const { fString } = await (await openRoot(path)).readObject(name);
  return Buffer.from(fString, 'latin1').toString();
}
