name: Check and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  # The scripts print accents and symbols, which Windows' own code page lacks.
  PYTHONIOENCODING: utf-8

# On Linux, packaging/run.py installs the system libraries that Qt needs.
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Keep line endings as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      - name: Test
        run: python packaging/run.py test
      - name: Lint
        if: ${{ !cancelled() }}
        run: python packaging/run.py lint
      - name: Try the wheel
        if: ${{ !cancelled() }}
        run: PYTHON=python bash .ci/wheel

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only where the C library is as new as the builder's, so that one is old.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Keep line endings as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      - name: Install a virtual screen
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends xvfb openbox xdotool
      - name: Build
        run: python packaging/run.py bundle
      - name: Smoke test
        run: python packaging/run.py smoke
      - name: Keep the bundle
        uses: actions/upload-artifact@v5
        with:
          name: nnsim-${{ runner.os }}-${{ runner.arch }}
          path: dist/nnsim-*
          if-no-files-found: error
          compression-level: 0
      - name: Keep the pictures of the window
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        uses: actions/upload-artifact@v5
        with:
          name: window-pictures
          path: build/smoke
