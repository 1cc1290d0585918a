name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11"]
        include:
          - os: ubuntu-latest
            python: "3.13"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      # Ubuntu's runners do not allow the user namespaces that Chromium's sandbox needs.
      BROWSERUSE_SANDBOX: ${{ matrix.os != 'ubuntu-latest' }}
    steps:
      - name: Keep LF line ends, which the tests compare
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install the package and a browser
        shell: bash
        run: |
          python -m pip install uv
          uv pip install --system -c requirements.lock -e ".[all]" --group dev
          playwright install --with-deps chromium
      - name: Install the programs that some tests need
        if: runner.os == 'Linux'
        run: sudo apt-get install -y ffmpeg fonts-noto-cjk redis-server xvfb xauth
      - run: pytest -n 2 --dist worksteal

  lint-and-docs:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make lint docs
