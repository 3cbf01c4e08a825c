#!/bin/sh
# Writes the files in 0.1.0/ again, by running recording.ts on the code of that release.
# Ids and times differ on each run, so run it only to add a case.
set -eu
release=ec31db4
here=$(cd "$(dirname "$0")" && pwd)
checkout=$(mktemp -d)
trap 'rm -rf "$checkout"' EXIT

git -C "$here/../.." archive "$release" | tar -x -C "$checkout"
ln -s "$here/../../node_modules" "$checkout/node_modules"
mkdir "$checkout/test/upgrade"
cp "$here/recording.ts" "$checkout/test/upgrade/recording.test.ts"
cd "$checkout"
FIXTURE_DIR="$here/0.1.0" node node_modules/vitest/vitest.mjs run test/upgrade
