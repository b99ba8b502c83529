# shellcheck shell=bash
# Cross builds with zig, which brings its own C library stubs and C++ runtime for every target.
# The libraries come from Debian's source packages. Everything is kept under build/cross.

CROSS=$ROOT/build/cross
# cpp-httplib is here for its licence; conda-forge gives the header.
LIBRARY_SOURCES=(cpp-httplib curl expat fmtlib googletest libarchive libyaml libzstd openssl re2 spdlog sqlite3 zlib)

# Each target's name, zig's flags for it, and OpenSSL's.
declare -A TARGETS=(
  [linux-x86_64]='-target x86_64-linux-gnu.2.17|linux-x86_64'
  [linux-aarch64]='-target aarch64-linux-gnu.2.17|linux-aarch64'
  [linux-armv7]='-target arm-linux-gnueabihf.2.17 -mcpu=generic+v7a+vfp3d16-neon-d32|linux-generic32 no-asm'
  [linux-x86_64-musl]='-target x86_64-linux-musl|linux-x86_64'
  [linux-aarch64-musl]='-target aarch64-linux-musl|linux-aarch64'
  [windows-x86_64]='-target x86_64-windows-gnu|mingw64 no-asm'
  [windows-aarch64]='-target aarch64-windows-gnu|mingw64 no-asm'
)
# shellcheck disable=SC2034 # For scripts/release.
RELEASED=("${!TARGETS[@]}")
# This target is linked, but it has never been run, so it is not released. zig has no CommonCrypto headers.
TARGETS[macos-aarch64]='-target aarch64-macos.12.0|darwin64-arm64 no-asm -DOPENSSL_NO_APPLE_CRYPTO_RANDOM'

# logged LOG COMMAND...: quiet unless it fails.
logged() {
  "${@:2}" >"$1" 2>&1 || {
    tail -n 40 "$1" >&2
    die "'$2' failed; its full output is in $1"
  }
}

# need_toolchain TARGET
need_toolchain() {
  [[ -v TARGETS[$1] ]] || die "'$1' is not a target; choose from: ${!TARGETS[*]}"
  need_build_tools
  need_python_tools cross
  local zig tool flags folder=$CROSS/$1/bin
  zig=$("$VENV/bin/python" -c 'import ziglang; print(ziglang.__path__[0])')/zig
  mkdir -p "$folder"
  for tool in cc c++ ar ranlib rc; do
    # By default zig adds debug information, and traps on undefined behaviour where nothing is optimised.
    [[ $tool == c[c+]* ]] && flags="${TARGETS[$1]%|*} -g0 -fno-sanitize=undefined" || flags=
    printf '#!/bin/sh\nZIG_GLOBAL_CACHE_DIR=%q ZIG_LOCAL_CACHE_DIR=%q exec %q %s %s "$@"\n' \
      "$CROSS/cache" "$CROSS/cache" "$zig" "$tool" "$flags" >"$folder/new"
    chmod +x "$folder/new"
    cmp -s "$folder/new" "$folder/$tool" || cp -p "$folder/new" "$folder/$tool"
  done
  rm "$folder/new"
  need_portable_headers
}

# The headers that are the same for every target, kept separate from the rest of /usr/include.
need_portable_headers() {
  local header own
  own=/usr/include/$(gcc -print-multiarch)
  mkdir -p "$CROSS/include"
  for header in /usr/include/{archive.h,archive_entry.h,CLI,expat.h,expat_external.h,fmt,gmock,gtest,nlohmann,protozero,re2,spdlog,sqlite3.h,toml++,utf8cpp,yaml.h,zconf.h,zlib.h} \
    "$own/curl" /usr/include/postgresql/{libpq-fe,postgres_ext,pg_config_ext}.h; do
    ln -sfn "$header" "$CROSS/include/"
  done
  for header in /usr/local/include/httplib.h "$ROOT/build/deps/include/httplib.h"; do
    [[ ! -f $header ]] || ln -sfn "$header" "$CROSS/include/"
  done
}

# private_apt PROGRAM ARGUMENT...: apt on the machine's own Debian archives, with their sources, and with lists
# of its own, so that the machine's set-up stays as it is.
private_apt() {
  local folder=$CROSS/apt
  local options=(-o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$folder"
    -o "Dir::State::Lists=$folder/lists" -o "APT::Sandbox::User=$(id -un)")
  if [[ ! -f $folder/updated ]]; then
    mkdir -p "$folder/lists/partial"
    apt-get update -qq >&2 || true
    # shellcheck disable=SC2016 # apt fills these in.
    apt-get indextargets 'Created-By: Packages' 'Origin: Debian' --format \
      'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(REPO_URI) $(RELEASE) main' |
      sort -u >"$folder/sources.list"
    apt-get "${options[@]}" update -qq >&2 || die "apt cannot read Debian's source packages"
    touch "$folder/updated"
  fi
  "$1" "${options[@]}" "${@:2}"
}

# unpack_source PACKAGE: the newest version that the archive serves, with Debian's security patches applied.
unpack_source() {
  local version versions draft=$CROSS/sources/draft
  versions=$(private_apt apt-cache showsrc --only-source "$1" | sed -n 's/^Version: /=/p' | sort -uVr)
  # If two archives list a version, apt asks only one of them. So the main archive is tried last, by its name.
  for version in $versions "/$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"; do
    rm -rf "$draft" && mkdir -p "$draft"
    if (cd "$draft" && private_apt apt-get source -qq "$1$version" &>/dev/null); then
      (cd "$draft"/*/ && logged ../log generate_sources "$1")
      mv "$draft"/*/ "$CROSS/sources/$1"
      rm -rf "$draft"
      return
    fi
    say "warning: the archive lists $1$version and does not serve it; trying an older one"
  done
  die "apt cannot fetch the source package $1"
}

# Generates the files that Debian leaves out of a source package.
generate_sources() {
  case $1 in
  re2)
    perl re2/make_perl_groups.pl >re2/perl_groups.cc &&
      python3 re2/make_unicode_casefold.py >re2/unicode_casefold.cc &&
      python3 re2/make_unicode_groups.py >re2/unicode_groups.cc
    ;;
  sqlite3) ./configure --disable-tcl && make sqlite3.c ;;
  esac
}

need_library_sources() {
  has apt-get || die "a release is built on Debian 12, from its source packages"
  need_debian dpkg-dev make perl tcl unicode-data
  local package
  for package in "${LIBRARY_SOURCES[@]}"; do
    [[ -d $CROSS/sources/$package ]] || unpack_source "$package"
  done
}

# build_openssl TARGET: with what TLS 1.2 and 1.3 need, and no more. OpenSSL records its compiler's command
# line, so the compiler is found on PATH. Call it in a subshell.
build_openssl() {
  local folder=$CROSS/$1 options
  read -ra options <<<"${TARGETS[$1]#*|}"
  options+=(no-{shared,module,dso,engine,legacy,tests,autoload-config,async,comp,cmp,cms,ct,ts,srp,srtp,sctp,dtls,psk}
    no-{aria,bf,blake2,camellia,cast,idea,md4,mdc2,rc2,rc4,rmd160,seed,siphash,siv,sm2,sm3,sm4,whirlpool}
    no-{ec2m,gost,ocb,scrypt,ui-console})
  rm -rf "$folder/openssl" && mkdir -p "$folder/openssl" && cd "$folder/openssl" &&
    export PATH=$folder/bin:$PATH &&
    CC=cc AR=ar RANLIB=ranlib CFLAGS='-Os -ffunction-sections -fdata-sections' \
      "$CROSS/sources/openssl/Configure" "${options[@]}" --prefix=/usr --libdir=lib --openssldir=/etc/ssl &&
    make -j "$(nproc)" build_libs &&
    mkdir -p "$folder/prefix/lib" "$folder/prefix/include/openssl" &&
    cp "$CROSS"/sources/openssl/include/openssl/*.h include/openssl/*.h "$folder/prefix/include/openssl/" &&
    cp libcrypto.a libssl.a "$folder/prefix/lib/" &&
    rm -rf "$folder/openssl"
}

# configure_for TARGET SOURCE BUILD ARGUMENT...
configure_for() {
  logged "$CROSS/$1/configure.log" cmake -S "$2" -B "$3" -G Ninja --toolchain "$ROOT/cmake/Cross.cmake" \
    -DORTVET_TARGET="$1" "${@:4}"
}

# need_libraries TARGET
need_libraries() {
  local folder=$CROSS/$1
  need_library_sources
  if [[ ! -f $folder/prefix/lib/libssl.a ]]; then
    say "building OpenSSL for $1"
    (logged "$folder/openssl.log" build_openssl "$1")
  fi
  if [[ ! -f $folder/libraries/build.ninja ]]; then
    say "building the other libraries for $1"
    configure_for "$1" "$ROOT/cmake/libraries" "$folder/libraries" -DCMAKE_BUILD_TYPE=MinSizeRel
  fi
  logged "$folder/libraries.log" ninja -C "$folder/libraries"
}

# cross_build TARGET PROGRAM...: leaves them in build/cross/TARGET/ortvet.
cross_build() {
  local folder=$CROSS/$1/ortvet
  need_toolchain "$1"
  need_libraries "$1"
  [[ -f $folder/build.ninja ]] || configure_for "$1" "$ROOT" "$folder" -DCMAKE_BUILD_TYPE=MinSizeRel \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
  say "building ${*:2} for $1"
  logged "$CROSS/$1/ortvet.log" ninja -C "$folder" -j "$(nproc)" "${@:2}"
}
