name: Packages

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, because the SQLite addon may be compiled against its C library.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    env:
      CSC_IDENTITY_AUTO_DISCOVERY: 'false'
    steps:
      - uses: actions/checkout@v4
      # This Node is the one that the packages carry.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run package -- --inspectable
      - name: Smoke test
        run: ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm run test:shell
      - run: npm run package
      - uses: actions/upload-artifact@v4
        with:
          name: beamdesk-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/packages/*.AppImage
            release/packages/*.deb
            release/packages/*.dmg
            release/packages/*.exe

  npm:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm pack
      - run: npm install --global ./beamdesk-*.tgz
      - name: Take a run outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          beamdesk doctor --data campaign
          beamdesk doctor --data campaign --json | jq --exit-status '.[] | select(.check == "Sockets") | .status == "ok"'
          beamdesk run --setup mupix-desy --duration 2s --data campaign --json > run.json
          jq --exit-status '.status == "complete"' run.json
      - uses: actions/upload-artifact@v4
        with:
          name: beamdesk-npm
          path: beamdesk-*.tgz
