const { readdirSync } = require('node:fs');

/** Each imports only from those before it, types included. */
const LAYERS = [
  ...['runtime', 'formats', 'protocols', 'dataplane', 'pipelines', 'devices', 'setup', 'simulation', 'analysis'],
  ...['campaign', 'control', 'api', 'cli'],
];

const foldersIn = (path) =>
  readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
const isDeclared = (folder) => readdirSync(`main/pipelines/${folder}`).some((name) => name.startsWith('definition'));
const anyOf = (names) => `(${names.join('|')})`;

/** A pipeline's or a device's own folders have its name, in whichever layer. Codecs in formats/ serve everybody. */
const ownFolders = (names) => `^(common|renderer|main/(?!formats|protocols)[^/]+)/${anyOf(names)}/`;
const PIPELINES_OWN = ownFolders(foldersIn('main/pipelines').filter(isDeclared));
const DEVICES_OWN = ownFolders(foldersIn('main/devices'));
const LISTS = '^(main/pipelines/definitions|main/devices/kinds|renderer/pipelines)\\.ts$';

const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', '', { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('every-folder-is-a-layer', `^main/(?!${anyOf(LAYERS)}/)`, {}),
    ...LAYERS.slice(0, -1).map((layer, at) =>
      forbid(`${layer}-imports-only-earlier-layers`, `^main/${layer}/`, {
        path: `^main/${anyOf(LAYERS.slice(at + 1))}/`,
      }),
    ),
    {
      name: 'framework-imports-no-pipeline-or-device',
      severity: 'error',
      from: {
        path: '^(common|main|renderer)/',
        pathNot: [PIPELINES_OWN, DEVICES_OWN, LISTS, '^main/(formats|protocols)/'],
      },
      to: { path: [PIPELINES_OWN, DEVICES_OWN] },
    },
    forbid('common-knows-nobody', '^common/', { path: '^(main|renderer|electron|bench)/' }),
    forbid('page-code-has-no-node', '^(common|renderer)/', { dependencyTypes: ['core'] }),
    forbid('formats-open-no-socket', '^main/formats/', { path: '^(node:)?(net|dgram|http|tls)$' }),
    forbid('engine-knows-no-window', '^(main|bench)/', { path: '^(renderer|electron)/' }),
    forbid('renderer-takes-only-api-types', '^renderer/', { path: '^main/', dependencyTypesNot: ['type-only'] }),
    forbid('renderer-takes-only-common-and-api', '^renderer/', { path: '^(main/(?!api/)|electron/|bench/)' }),
    forbid('no-gpu-inside-electron', '^electron/', { path: '^main/(dataplane|pipelines|campaign)/', reachable: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.(test|fixture)\\.tsx?$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.engine.json' },
  },
};
