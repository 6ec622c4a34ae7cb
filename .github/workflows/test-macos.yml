name: test-macos

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The companion reads processes from `ps` there, and the kernel hides some environments.
  processes:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - run: npm ci --ignore-scripts
        working-directory: test/apps
      - run: npx wxt prepare
      - run: npx vitest run --project unit --project contract companion-processes
