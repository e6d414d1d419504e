#!/bin/bash
# Installs ksweep in each way, and uses it outside the checkout.
# Usage: tests/packaging/run.sh BUILD/tests/packaging/
# shellcheck disable=SC2317,SC2329 # The cases are called by name.
root=$PWD
build=${1%/tests/packaging*}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache KSWEEP_LOCK_DIR=$scratch
skip=77

in_checkout() {
    MAKEFLAGS='' make --silent -C "$root" BUILD="$build" "$@"
}

finds_a_winner() {
    "$1/bin/ksweep" run "$1/share/ksweep/examples/scale/family.yaml" --device cpu --budget 1 >report
    grep -q 'Winner: scale_' report
}

install_is_readable_by_all_and_uninstall_leaves_no_file() {
    umask 077
    in_checkout install DESTDIR="$PWD/a stage" PREFIX=/opt/k
    [[ -z $(find 'a stage/opt/k' ! -perm -o=r) ]]
    finds_a_winner 'a stage/opt/k'
    in_checkout uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/k
    [[ -z $(find 'a stage' -type f) ]]
}

tarball_runs_anywhere_on_its_own_libraries() {
    tar --extract --file "$(in_checkout tarball)"
    mv ksweep-* 'moved here'
    ldd 'moved here/bin/ksweep' >libraries
    for library in libzmq libglib libsodium; do
        grep -q "$library.* => $PWD/moved here/" libraries
    done
    [[ $(grep -c 'libc\.so.*moved here' libraries) == 0 ]]
    finds_a_winner 'moved here'
}

deb_names_its_libraries() {
    command -v dpkg >/dev/null || return $skip
    package=$(in_checkout deb)
    [[ $(dpkg-deb --field "$package" Depends) == *libzmq5* ]]
    dpkg-deb --extract "$package" tree
    [[ -s tree/usr/share/man/man1/ksweep.1.gz ]]
    finds_a_winner tree/usr
}

man_page_has_commands_and_options() {
    page=$(cd "$root" && cat "$build/ksweep.1")
    [[ $page == *$'\n.SS run\n'* && $page == *$'\n.SS ck-fmha\n'* && $page != *@VERSION@* ]]
    [[ $page == *$'\n.TP\n.B \\-\\-time\\-limit T\n'* ]]
}

completes() {
    COMP_WORDS=("$(cd "$root" && realpath "$build/ksweep")" "${@:2}")
    COMP_CWORD=$(($# - 1))
    _ksweep
    [[ ${COMPREPLY[*]} == "$1" ]]
}

completion_offers_commands_options_and_choices() {
    # shellcheck source=/dev/null
    source "$root/packaging/completion.bash"
    set +e
    completes 'ck-gemm ck-fmha' ck && completes '--timeout --time-limit' run x.yaml --time &&
        completes 'cpu cuda' run --device c && completes '' run --out ''
}

passed=0 failed=0 skipped=0
for case in install_is_readable_by_all_and_uninstall_leaves_no_file \
    tarball_runs_anywhere_on_its_own_libraries deb_names_its_libraries \
    man_page_has_commands_and_options completion_offers_commands_options_and_choices; do
    (mkdir "$scratch/$case" && cd "$scratch/$case" && set -ex && "$case")
    case $? in
    0) passed=$((passed + 1)) ;;
    "$skip") skipped=$((skipped + 1)) && echo "[  SKIPPED ] $case" ;;
    *) failed=$((failed + 1)) && echo "$case failed" ;;
    esac
done
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
