# A tag such as v0.1.0 gives a draft release, with a program and a wheel for each system.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2022, target: x86_64-pc-windows-msvc, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: boolsieve${{ matrix.ending }}
    steps:
      # The examples are built into the program, and must have the same bytes on every system.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          # The size of the program depends on the compiler's version.
          rustup toolchain install 1.95 --profile minimal --no-self-update
          rustup default 1.95
          pip install "maturin[zig]>=1.9.4,<2"
      - name: Build the wheel
        run: |
          # Zig links against an old glibc, such as clusters have.
          if [[ $RUNNER_OS == Linux ]]; then
            maturin build --release --target "$TARGET" --out dist --zig --compatibility manylinux2014
          else
            maturin build --release --target "$TARGET" --out dist
          fi
      - name: Build the program, and pack it
        run: |
          cargo build --release --locked --target "$TARGET"
          mkdir "boolsieve-$TARGET"
          cp "target/$TARGET/release/$PROGRAM" README.md LICENSE-* "boolsieve-$TARGET"
          tar -czf "dist/boolsieve-$TARGET.tar.gz" "boolsieve-$TARGET"
      - name: Check the size of the static program
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: test "$(wc -c < "boolsieve-$TARGET/$PROGRAM")" -le 15000000
      - name: Run the main job from the wheel and with the program
        run: |
          pip install --no-index dist/*.whl
          if [[ $GITHUB_REF_TYPE == tag ]]; then
            test "$(boolsieve --version)" = "boolsieve ${GITHUB_REF_NAME#v}"
          fi
          boolsieve example
          boolsieve run out/signalling/prior.sif out/signalling/data.csv
          test -s out/report.html
          python -c "import boolsieve; assert boolsieve.learn('out/signalling/prior.sif', 'out/signalling/data.csv')"
          "boolsieve-$TARGET/$PROGRAM" run out/signalling/prior.sif out/signalling/data.csv
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz ./*.whl SHA256SUMS
