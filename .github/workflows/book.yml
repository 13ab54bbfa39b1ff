name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        part: [lint, test, chinese, site, lowest, pdf]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      GNNBOOK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install PyTorch's CPU build, which make then keeps
        run: |
          python -m venv .venv
          pipx run uv pip install --python .venv --torch-backend cpu \
            "$(grep -o 'torch==[0-9.]*' Makefile)"
      - run: bash .ci/run ${{ matrix.part }}
      - name: Keep the pages, with both editions' PDFs among them
        if: matrix.part == 'pdf'
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
