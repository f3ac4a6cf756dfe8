#!/bin/sh
# Installs the servers that `npm run e2e` and `npm run bench` start, where they are missing. It needs Debian's apt-get,
# and micromamba for those that Debian lacks.
set -eu
cd "$(dirname "$0")/.."
servers="${DAS_SERVERS:-$HOME/.cache/das-servers}"

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

missing=
command -v initdb >/dev/null || ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || missing="postgresql"
command -v mariadb-install-db >/dev/null || missing="$missing mariadb-server-core mariadb-client-core"
command -v chromium >/dev/null || missing="$missing chromium"
command -v java >/dev/null || missing="$missing default-jre-headless"
if [ -n "$missing" ]; then
  as_root apt-get update -qq
  # shellcheck disable=SC2086
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
fi

# Takes a folder below $servers, a program that it must hold, and the packages.
from_conda_forge() {
  prefix="$servers/$1"
  program="$2"
  shift 2
  [ -x "$prefix/bin/$program" ] || micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
}

from_conda_forge mysql mysqld mysql-server=9.6
from_conda_forge mongodb mongod mongodb=8.0.23
from_conda_forge fastapi uvicorn fastapi uvicorn
from_conda_forge minio minio minio-server
from_conda_forge delta python deltalake pyarrow
from_conda_forge spark spark-submit pyspark=4.1.2

[ -d e2e/node_modules/azurite ] || npm ci --prefix e2e --ignore-scripts
