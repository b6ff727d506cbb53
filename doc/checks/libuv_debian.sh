#!/usr/bin/env bash
# 对着 Debian 的 libuv 源码包检查导读。要先运行过 apt-get update；不改动系统的 apt 设置。
cd "$(dirname "$0")/../.." || exit
. tests/checks/promise.sh
mkdir -p "$scratch/lists/partial" "$scratch/libuv"

# 这台机器从哪里装 Debian 的软件包，就从哪里取源码；用不着安全更新的那个源。
# shellcheck disable=SC2016 # $(…) 是 apt 的写法。
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' |
  sort -u >"$scratch/sources.list"
[ -s "$scratch/sources.list" ] ||
  fail '没有找到 Debian 的软件源；请在 Debian 上运行，并且先运行 apt-get update。'
options=(-qq -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=-
  -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch")
chmod a+rx "$scratch" # apt 换成权限更低的用户去下载。
apt-get "${options[@]}" update
(cd "$scratch" && apt-get "${options[@]}" source --download-only libuv1)
tar -xf "$scratch"/libuv1_*.orig.tar.?z -C "$scratch/libuv" --strip-components=1

make check-libuv LIBUV="$scratch/libuv"
