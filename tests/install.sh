#!/usr/bin/env bash
# Installs Pinwheel as a user would, from the dist tarball and from a git URL, each into a fresh
# prefix. With the source deleted, it then trains, measures and plots from another folder, builds
# an example with pkg-config, and does the same through the pip-installed Python package.
# It tests what is committed. Arguments go to configure.
set -euo pipefail

repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PINWHEEL_PATH PYTHONPATH LD_LIBRARY_PATH
MAKEFLAGS="-s -j$(nproc)"
export MAKEFLAGS OMP_WAIT_POLICY=passive
# A test of packaging needs no optimised code.
options=(--quiet CFLAGS=-O0 "$@")

fail() {
    echo "install.sh: $*" >&2
    exit 1
}

# install_from FOLDER PREFIX [PIP-REQUIREMENT]
install_from() {
    mkdir "$1/build"
    (cd "$1/build" && ../configure --prefix="$2" "${options[@]}" && make && make install) >/dev/null
    /usr/bin/python3 -m venv --system-site-packages --without-pip "$2-venv"
    "$2-venv/bin/python" -m pip install -q --no-index --no-build-isolation "${3:-$1/python}"
}

check_uninstall() {
    make -C "$1/build" install DESTDIR="$scratch/staged" >/dev/null
    make -C "$1/build" uninstall DESTDIR="$scratch/staged" >/dev/null
    [[ -z $(find "$scratch/staged" ! -type d) ]] || fail "make uninstall left files behind"
}

# Every committed file is in the tarball, but for git's own.
check_tarball() {
    local absent
    absent=$(comm -23 <(git -C "$1" ls-files | grep -v '^\.git' | sort) \
        <(tar -tf "$2" | cut -d/ -f2- | sort))
    [[ -z $absent ]] || fail "not in the tarball: $absent"
}

use() (
    mkdir "$1-work"
    cd "$1-work"
    export PATH=$1/bin:$PATH PKG_CONFIG_PATH=$1/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    "$scratch/mpiexec" -n 2 pinwheel run gcal -p cortex_density=16 --until 20 -o gcal.h5 --quiet
    pinwheel measure gcal.h5 orientation --afferent -o maps.h5
    pinwheel plot maps.h5 -o map.png
    [[ $(head -c 4 map.png | tail -c 3) == PNG ]] || fail "map.png is not a picture"
    pinwheel run gcal_images -p cortex_density=8 --until 1 --quiet

    local flags
    read -ra flags < <(pkg-config --cflags --libs pinwheel)
    cc "$1/share/doc/pinwheel/examples/closed_loop.c" "${flags[@]}" -o closed_loop
    ./closed_loop >/dev/null

    "$1-venv/bin/python" - <<'END'
import pinwheel

with pinwheel.Simulation("gcal", {"cortex_density": 16}) as sim:
    sim.run(until=20)
    assert sim.digest() == pinwheel.info("gcal.h5")["digest"]
END
)

git clone -q "file://$repository" "$scratch/clone"
(cd "$scratch/clone" && autoreconf --install 2>/dev/null)
install_from "$scratch/clone" "$scratch/from-git" "git+file://$scratch/clone#subdirectory=python"
check_uninstall "$scratch/clone"
make -C "$scratch/clone/build" dist
check_tarball "$scratch/clone" "$scratch"/clone/build/pinwheel-*.tar.gz

mkdir "$scratch/unpacked"
tar -xf "$scratch"/clone/build/pinwheel-*.tar.gz -C "$scratch/unpacked" --strip-components 1
install_from "$scratch/unpacked" "$scratch/from-tarball"
cp "$scratch/unpacked/build/tests/mpiexec" "$scratch"
rm -rf "$scratch/clone" "$scratch/unpacked"

for way in from-git from-tarball; do
    use "$scratch/$way"
    echo "PASS: installed $way"
done
