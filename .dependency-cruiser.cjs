const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', '', { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('common-knows-nobody', '^common/', { path: '^(main|renderer|electron|bench)/' }),
    forbid('page-code-has-no-node', '^(common|renderer)/', { dependencyTypes: ['core'] }),
    forbid('only-commands-use-the-api', '^main/(?!api/|cli/)', { path: '^main/(api|cli)/' }),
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
