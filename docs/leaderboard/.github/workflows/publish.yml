name: publish

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency: pages

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install sitegen
        run: pip install -r requirements.txt
      - name: Build the site
        run: sitegen build snapshot -o _site
      - uses: actions/upload-pages-artifact@v5

  # Only this job may publish, and it reads no entry.
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
