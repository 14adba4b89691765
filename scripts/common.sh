# shellcheck shell=bash
# What the other scripts share: installing packages and building. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

run_packages=(gcc libc6-dev make cmake pkg-config libglib2.0-dev libhiredis-dev libcjson-dev
    liblua5.1-0-dev lua-cjson-dev lua-bitop-dev libevent-dev libcurl4-openssl-dev
    libboost-context-dev libcsv-dev zlib1g-dev libssl-dev redis-server)
# shellcheck disable=SC2034 # for the scripts that source this one
test_packages=("${run_packages[@]}" time libpq-dev postgresql libzookeeper-st-dev zookeeper
    libcmocka-dev openssl python3-pytest python3-redis chromium firefox-esr
    python3-pytest-xdist python3-jsonschema dpkg-dev file groff-base zsh
    php-cli php-pgsql php-sqlite3 php-redis php-illuminate-cache php-illuminate-redis php-symfony-lock)

# install_packages NAME...: installs those of these Debian packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so nothing is installed for you. You need the equivalents of:" >&2
        echo "  $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0

    echo "Installing Debian packages: ${missing[*]}" >&2
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root. As root, run: apt-get install ${missing[*]}" >&2
            exit 3
        fi
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2 </dev/null
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# build NAME [CMAKE_OPTION...]: builds in build/NAME, and shows the output only if that fails.
build() {
    local folder=$root/build/$1
    shift
    [[ -x $folder/flashlock ]] || echo "Building in $folder" >&2
    mkdir -p "$folder"
    if ! { cmake -S "$root" -B "$folder" "$@" && cmake --build "$folder" --parallel "$(nproc)"; } \
        >"$folder/build.log" 2>&1; then
        cat "$folder/build.log" >&2
        exit 3
    fi
}

# install_node_modules: the lock libraries and the JavaScript checkers that package.json names.
install_node_modules() {
    command -v npm >/dev/null || install_packages nodejs npm
    if [[ ! $root/node_modules/.package-lock.json -nt $root/package-lock.json ]]; then
        echo "Installing npm packages in $root/node_modules" >&2
        npm ci --prefix "$root" --ignore-scripts --no-audit --no-fund --loglevel error >&2
    fi
}

# run_tests NAME [CTEST_ARGUMENT...]: runs the tests of build/NAME. ctest hides what a passing test
# printed, so this then shows each retry, and pytest's totals.
run_tests() {
    local folder=$root/build/$1 status=0
    local log=$folder/Testing/Temporary/LastTest.log
    rm -f "$log"
    ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error \
        "${@:2}" || status=$?
    [[ ! -f $log ]] || sed -nE -e 's/.*UserWarning: (Retry .*)/\1/p' \
        -e '/^[0-9]+ (passed|failed|skipped).* in [0-9.]+s/p' "$log"
    return "$status"
}
