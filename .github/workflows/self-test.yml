name: Self-test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  self-test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: ["20.19", "24"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm

      - name: Install the sandbox and more shells
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap fish zsh
          # Ubuntu lets only programs with an AppArmor profile make user namespaces.
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      # No newer bash, so that the agent gets zsh, as on a Mac out of the box.
      - name: Install one more shell
        if: runner.os == 'macOS'
        run: brew install fish

      - run: npm run build
      - run: node dist/cli.js doctor --self-test
      # For the database and the browser, which the self-test does without.
      - run: node dist/cli.js doctor
        if: ${{ !cancelled() }}
