#!/usr/bin/env bash
# usage: get_kernel.sh FILE
# Saves the distribution's arm64 kernel image as FILE, for run.sh. It installs nothing.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$(dirname "$1")"
apt=(-qq -o "Dir::State::Lists=$work/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$work"
  -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" update
package=$(apt-cache "${apt[@]}" depends linux-image-cloud-arm64 | awk '/Depends/ && !seen++ {print $2}')
(cd "$work" && apt-get "${apt[@]}" download "$package")
dpkg-deb --fsys-tarfile "$work"/linux-image*.deb | tar -x -C "$work" ./boot
mv "$work"/boot/vmlinuz-* "$1"
