# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each job needs, and how to get them. The other scripts source this.

build_packages=(g++ cmake ninja-build ccache pkg-config libabsl-dev libasio-dev libboost-dev libfmt-dev libhwloc-dev libprotozero-dev
    liblua5.4-dev liblzma-dev libmimalloc-dev libpam0g-dev libpmix-dev libsqlite3-dev libssl-dev nlohmann-json3-dev zlib1g-dev
    libmariadb-dev libmunge-dev libpq-dev
    flatbuffers-compiler libflatbuffers-dev libhwy-dev liblz4-dev libzstd-dev postgresql-server-dev-15)
packaging_packages=(binutils dpkg-dev patchelf python3)
test_packages=(libgmock-dev libgtest-dev python3-pytest python3-pytest-xdist iproute2 openssl patch perl procps util-linux
    gcc libfaketime libmpich-dev libopenmpi-dev mpich openmpi-bin openssh-client openssh-server
    mariadb-server munge postgresql-15 python3-flatbuffers python3-lz4 python3-psycopg2 python3-zstandard
    python3-pyte r-cran-batchtools snakemake
    aardvark-dns iptables netavark debootstrap podman runc uidmap fish zsh
    chromium chromium-driver curl openapi-specification prometheus python3-jsonschema python3-selenium python3-yaml
    busybox-static cpio qemu-system-x86 systemd) # For a virtual machine with other cgroups than this one, and the units.
lint_packages=(clang-format-19 clang-tidy-19 flake8 git mypy shellcheck)

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "This needs root, and there is no sudo: $*" >&2
        return 1
    fi
}

install_missing() { # PACKAGE...
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so going on as if its like of these were installed: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Installing ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=900)
    as_root "${apt[@]}" update
    as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Into FOLDER, unless it has that very list already.
install_from_conda_forge() { # FOLDER LIST
    if cmp -s "$2" "$1/installed.txt"; then return; fi
    if ! command -v micromamba >/dev/null; then
        echo "There is no micromamba, so the tests that need the packages in $2 will skip" >&2
        return
    fi
    echo "Installing the packages in $2"
    rm -rf "$1"
    micromamba create --yes --quiet --prefix "$PWD/$1" --channel conda-forge --file "$2" >/dev/null
    cp "$2" "$1/installed.txt"
}
