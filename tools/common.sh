# shellcheck shell=bash
# Shared by run, test and lint: finding the project, installing packages, building.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
BUILD_PACKAGES=(gcc libc6-dev meson ninja-build pkg-config libuv1-dev libenet-dev libsodium-dev liblua5.4-dev
    libmicrohttpd-dev libcurl4-openssl-dev libzstd-dev libgnutls28-dev libusrsctp-dev libwslay-dev zlib1g-dev
    libsqlite3-dev libpq-dev libpng-dev libassimp-dev)

# Installs those of the named Debian packages that are missing, and says which.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. If the build fails, install your system's: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2 || echo "Could not update the package lists; trying the old ones." >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}" >&2
}

# Also writes the one generated source of sdk/js.
install_node_modules() {
    command -v npm >/dev/null || install_packages npm
    install_packages python3
    [[ $ROOT/node_modules/.package-lock.json -nt $ROOT/package-lock.json ]] ||
        npm ci --prefix "$ROOT" --no-audit --no-fund --ignore-scripts --loglevel error >&2
    "$ROOT/tools/client_header.py" ts >"$ROOT/sdk/js/src/abi.ts"
}

# Unpacks a Debian package in build/FOLDER, since installing it would start a server. The packages are tried in turn.
unpack_package() {
    local folder=$ROOT/build/$1 files=$2 package
    shift 2
    mkdir -p "$folder"
    for package in "$@"; do
        (cd "$folder" && apt-get download -qq "$package" 2>/dev/null &&
            dpkg-deb --fsys-tarfile ./*.deb | tar -x "$files" && rm ./*.deb) >&2 && return 0
    done
    echo "Could not fetch $1; the tests that need it are skipped." >&2
}

provide_promtool() {
    PATH=$PATH:$ROOT/build/promtool/usr/bin
    command -v promtool >/dev/null || unpack_package promtool ./usr/bin/promtool promtool prometheus
}

# Debian has no package of it.
provide_language_server() {
    [[ ! -x $ROOT/build/luals/bin/lua-language-server ]] && command -v micromamba >/dev/null || return 0
    micromamba create -y -q -p "$ROOT/build/luals" -c conda-forge lua-language-server >&2 ||
        echo "Could not fetch lua-language-server; the test that needs it is skipped." >&2
}

# The tests start a cluster of their own.
provide_postgres() {
    local version
    ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || return 0
    ! compgen -G "$ROOT/build/postgresql/usr/lib/postgresql/*/bin/initdb" >/dev/null || return 0
    version=$(pg_config --version | grep -oE '[0-9]+' | head -n 1)
    unpack_package postgresql ./usr "postgresql-$version"
    unpack_package postgresql ./usr "postgresql-client-$version"
}

# Sets $BUILD up, or changes the meson options given.
configure() {
    if [[ ! -f $BUILD/build.ninja ]]; then
        meson setup "$BUILD" "$ROOT" "$@" >&2
    else
        meson setup --reconfigure "$BUILD" "$ROOT" "$@" >/dev/null
    fi
}

# Builds the programs, and the tests only in a folder that has them.
build_programs() {
    install_packages "${BUILD_PACKAGES[@]}"
    [[ -f $BUILD/build.ninja ]] || configure -Dtests=disabled
    ninja -C "$BUILD" >&2
}

# The programs and the page.
build_all() {
    build_programs
    "$ROOT/tools/build-web"
}
