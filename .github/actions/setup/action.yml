name: Set up
description: Provides Rust and micromamba, with which xtask installs every other tool
runs:
  using: composite
  steps:
    - run: rustup toolchain install stable --profile minimal --component clippy,rustfmt --no-self-update
      shell: bash
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: actions/setup-dotnet@v4
      with:
        dotnet-version: 10.0.x
    - uses: Swatinem/rust-cache@v2
