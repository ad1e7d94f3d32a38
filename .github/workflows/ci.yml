# Tests and builds on each platform's own runner, packs the results, and for a tag `v*` publishes them.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always

jobs:
  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
            platforms: linux-x64,android-arm64
          - runner: ubuntu-24.04-arm
            platforms: linux-arm64
          - runner: windows-2022
            platforms: windows-x64
          - runner: macos-14
            platforms: macos,ios
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: cargo xtask test --all
      - run: cargo xtask dist --platforms ${{ matrix.platforms }} --binaries-to target/binaries
      - uses: actions/upload-artifact@v4
        with:
          name: binaries-${{ matrix.runner }}
          path: target/binaries
          if-no-files-found: error

  pack:
    needs: platform
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          # With origin/upm, on top of which the new package is committed.
          fetch-depth: 0
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v4
        with:
          pattern: binaries-*
          path: target/binaries
          merge-multiple: true
      - name: Pack
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          cargo xtask dist --binaries-from target/binaries --upm-branch . \
            --platforms linux-x64,linux-arm64,windows-x64,macos,ios,android-arm64
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          if-no-files-found: error
      - name: Publish
        if: github.event_name == 'push' && github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [ ! -f "dist/com.tickstone.core-${GITHUB_REF_NAME#v}.tgz" ]; then
            echo "::error::The tag $GITHUB_REF_NAME is not the version in Cargo.toml"
            exit 1
          fi
          git push --atomic origin refs/heads/upm "refs/heads/upm:refs/tags/upm-$GITHUB_REF_NAME"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
