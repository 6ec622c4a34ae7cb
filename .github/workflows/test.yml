name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian as root, where `npm test` installs both browsers by itself.
    container:
      image: node:24-bookworm
      options: --init --shm-size=2g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - run: npm test
        env:
          # Firefox won't run as root in a home folder that is somebody else's.
          HOME: /root
