name: test-matrix

on:
  schedule:
    - cron: "17 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian as root, where the script installs both browsers by itself.
    container:
      image: node:24-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v10.0.1
      # For the ntfy server.
      - uses: mamba-org/setup-micromamba@v2
      - run: npm run test:matrix
        env:
          # Firefox won't run as root in a home folder that is somebody else's.
          HOME: /root
