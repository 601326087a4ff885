// `npm run layers`: the rules of .dependency-cruiser.cjs, and no circle among folders that stand side by side.
import { cruise, format } from 'dependency-cruiser';
import rules from '../.dependency-cruiser.cjs';

/** For each folder, the folders beside it that it imports, each with a file that does so. */
function importsAmongSiblings(modules) {
  const imports = new Map();
  for (const { source, dependencies } of modules) {
    for (const { resolved } of dependencies) {
      const [from, to] = [source, resolved].map((path) => path.split('/').slice(0, -1));
      const depth = from.findIndex((name, at) => name !== to[at]);
      if (depth < 1 || depth >= to.length) continue;
      const [folder, other] = [from, to].map((names) => names.slice(0, depth + 1).join('/'));
      imports.set(folder, (imports.get(folder) ?? new Map()).set(other, `${source} imports ${resolved}`));
    }
  }
  return imports;
}

function circlesIn(imports) {
  const [circles, done] = [[], new Set()];
  const visit = (path) => {
    const folder = path.at(-1);
    if (done.has(folder)) return;
    for (const other of imports.get(folder)?.keys() ?? []) {
      if (path.includes(other)) circles.push([...path.slice(path.indexOf(other)), other]);
      else visit([...path, other]);
    }
    done.add(folder);
  };
  for (const folder of imports.keys()) visit([folder]);
  return circles;
}

const folders = ['common', 'main', 'renderer', 'electron', 'bench'];
const { output: graph } = await cruise(folders, { ...rules.options, ruleSet: rules, validate: true });
const { output, exitCode } = await format(graph, { outputType: 'err' });
console.log(output.trim());

const imports = importsAmongSiblings(graph.modules);
const circles = circlesIn(imports);
for (const circle of circles) {
  const steps = circle.slice(1).map((folder, at) => `\n    ${imports.get(circle[at]).get(folder)}`);
  console.log(`error: these folders import each other: ${circle.join(' → ')}${steps.join('')}`);
}
process.exitCode = exitCode > 0 || circles.length > 0 ? 1 : 0;
