# This workflow has not run yet. It passes actionlint, and .ci/check_installs tries a Linux wheel.
# It keeps the wheels and the sdist as artifacts, and publishes nothing.
name: Wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx run 'cibuildwheel~=4.4' --output-dir dist
        env:
          # The oldest Python builds the wheel, and both test it.
          CIBW_BUILD: cp311-* cp315-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ENVIRONMENT: GPUCOMMUNITY_REQUIRE_CPU=1
          CIBW_TEST_COMMAND: gpucommunity info && gpucommunity detect --example lesmis --device cpu
          MACOSX_DEPLOYMENT_TARGET: "12.0"
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist/*.tar.gz
