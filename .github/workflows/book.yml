# 生成书，发布到 GitHub Pages。要先在仓库的 Settings → Pages 里把 Source 选成 GitHub Actions。
name: book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

# 一次只发布一个版本，也不打断正在发布的。
concurrency: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12 # 和 .ci/run 检查的是同一套工具。
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update -qq && apt-get install -y -qq make
      - run: make setup doc
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/doc/html

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
