name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/release "$RUNNER_TEMP/release"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "$RUNNER_TEMP"/release/*
        env:
          GH_TOKEN: ${{ github.token }}
