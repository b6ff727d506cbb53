#!/bin/sh
# arm64.sh 目录：把 Debian 的几个 arm64 软件包解开到这个目录，不改动系统里的 apt。
set -eu
mkdir -p "$1/apt/lists/partial"
cd "$1/apt"

apt_arm64() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User=root \
    -o Dir::State="$PWD" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" "$@"
}

apt_arm64 update
apt_arm64 download libcmocka0 libcmocka-dev libuv1 libuv1-dev
for package in *.deb; do
  dpkg-deb -x "$package" ..
done
