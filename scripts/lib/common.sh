# shellcheck shell=bash
# What the scripts share. Each need_* function installs only what is missing, and prints to standard error
# only.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
VENV=$ROOT/build/venv

say() { printf 'ortvet set-up: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 2
}

has() { command -v "$1" >/dev/null; }

# need_debian PACKAGE...
need_debian() {
  # Elsewhere CMake names whatever is missing.
  has apt-get || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    has sudo || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo --preserve-env=DEBIAN_FRONTEND)
  fi
  say "installing with apt: ${missing[*]}"
  # One unreachable third-party source fails the update, though the packages that we need are fine.
  "${as_root[@]}" apt-get update -qq >&2 || true
  DEBIAN_FRONTEND=noninteractive "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    </dev/null >/dev/null || die "apt could not install: ${missing[*]}"
}

# need_python_tools NAME: installs scripts/requirements/NAME.txt into build/venv.
need_python_tools() {
  local list=$ROOT/scripts/requirements/$1.txt
  cmp -s "$list" "$VENV/$1.txt" && "$VENV/bin/python" -c '' && return 0
  if ! "$VENV/bin/python" -m pip --version &>/dev/null; then
    need_python
    python3 -m venv --clear "$VENV" >&2 || die "python3 could not make $VENV; install Python 3.10 or later with venv"
  fi
  say "installing into build/venv: $(grep -v '^#' "$list" | xargs)"
  "$VENV/bin/python" -m pip install --quiet --disable-pip-version-check -r "$list" >&2 ||
    die "pip could not install $list"
  cp "$list" "$VENV/$1.txt"
}

need_python() {
  python3 -c 'import ensurepip' 2>/dev/null || need_debian python3 python3-venv
}

# conda_install PREFIX SPEC...: from conda-forge, with a client on PATH or else with py-rattler.
conda_install() {
  need_python
  python3 "$ROOT/scripts/lib/conda_install.py" "$@"
}

need_httplib() {
  # Only a download needs Python.
  [[ -f $ROOT/build/deps/include/httplib.h || -f /usr/local/include/httplib.h ]] || need_python
  cmake -P "$ROOT/cmake/Httplib.cmake" >&2 || exit 2
}

need_build_tools() {
  need_debian ca-certificates ccache cmake g++ ninja-build pkg-config libarchive-dev libcli11-dev libcpuinfo-dev \
    libexpat1-dev libgmock-dev libgtest-dev libjemalloc-dev libpq-dev libprotozero-dev libre2-dev libspdlog-dev \
    libsqlite3-dev libssl-dev libtomlplusplus-dev libutfcpp-dev libyaml-dev nlohmann-json3-dev zlib1g-dev
  # Any libcurl dev package works, and they conflict with each other.
  pkg-config --exists libcurl || need_debian libcurl4-openssl-dev
  need_httplib
}

need_node_tools() {
  has npm || need_debian npm
  [[ $ROOT/node_modules -nt $ROOT/package-lock.json ]] || (cd "$ROOT" && npm ci --silent --ignore-scripts >&2)
}

# need_unpacked PACKAGE PROGRAM: for a package that would start a service if it were installed.
need_unpacked() {
  has "$2" || [[ -x $VENV/bin/$2 ]] || ! has apt-get && return 0
  say "unpacking $2 into build/venv"
  local folder
  folder=$(mktemp -d)
  (cd "$folder" && apt-get download -qq "$1" 2>/dev/null && dpkg-deb -x ./*.deb . && mv usr/*bin/"$2" "$VENV/bin/") ||
    die "apt could not fetch $1; put its $2 on PATH"
  rm -rf "$folder"
}

need_test_tools() {
  need_build_tools
  need_debian chromium curl openssl postgresql qemu-user-static zstd
  need_python_tools test
  need_node_tools
  need_unpacked prometheus promtool
}

need_lint_tools() {
  need_build_tools
  need_debian git shellcheck
  need_node_tools
  local list
  for list in test conda lint cross; do need_python_tools "$list"; done
}

need_sanitizers() {
  need_build_tools
  need_debian clang-19 libclang-rt-19-dev llvm-19
}

# run_pytest ARGUMENT...: one process for each core, up to four. A file's tests stay together, as they share fixtures.
run_pytest() {
  (cd "$ROOT" && "$VENV/bin/python" -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile "$@")
}

# build TARGET [PRESET]
build() {
  local preset=${2:-release}
  local folder=$ROOT/build/$preset
  if [[ ! -f $folder/build.ninja ]] || { [[ -n ${CI:-} ]] && ! grep -q WERROR:BOOL=ON "$folder/CMakeCache.txt"; }; then
    say "configuring build/$preset"
    (cd "$ROOT" && cmake --preset "$preset" --log-level=WARNING ${CI:+-DORTVET_WERROR=ON} >&2)
  fi
  if [[ -x $folder/ortvet ]]; then
    flock "$folder" ninja -C "$folder" "$1" |
      { grep -v -e '^ninja: Entering' -e '^ninja: no work' -e 'Re-checking globbed' || true; } >&2
  else
    say "building; the first time takes a few minutes"
    ninja -C "$folder" "$1" >&2
  fi
}
