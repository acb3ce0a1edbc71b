# shellcheck shell=bash
# What the shell tests of vet share, beyond harness/cli/testing.sh. They skip without nvcc.
# shellcheck source=harness/cli/testing.sh
. harness/cli/testing.sh
export data=harness/vet/testdata

# The build's own toolkit comes first, as it does for the command.
nvcc=$(command -v "$(dirname "$scopewise")"/cuda/bin/nvcc nvcc /usr/local/cuda/bin/nvcc | head -n 1) || true
[ -n "$nvcc" ] || skip 'no nvcc was found'

# compile SOURCE NAME [FLAG...]: make $work/NAME.ptx, with the source's comment that gives the launch. The PTX is kept
# in the tests' cache, by the contents of the source's folder and of the primitives, as nvcc takes most of the time.
compile() {
    local source=$1 ptx=$work/$2.ptx cache=${SCOPEWISE_CACHE:-$work}/vet-tests key
    shift 2
    key=$({ echo "$PWD $source $*" && "$nvcc" --version && cat "$(dirname "$source")"/*.* primitives/include/scopewise/{,*/}*.h; } | sha256sum)
    key=$cache/${key%% *}
    if [ ! -s "$key" ]; then
        mkdir -p "$cache"
        "$nvcc" -x cu -ptx -lineinfo -w -arch=sm_90a "$@" "$source" -o "$ptx" >"$ptx.log" 2>&1 || fail "nvcc could not compile $source: $(head -n 20 "$ptx.log")"
        { grep '^// scopewise: -' "$source" || true; } | cat - "$ptx" >"$key.$$"
        mv "$key.$$" "$key"
    fi
    cp "$key" "$ptx"
}

# compile_all SOURCE...: each as NAME.cu to $work/NAME.ptx, on all cores.
compile_all() {
    local source jobs=()
    for source; do
        compile "$source" "$(basename "${source%.*}")" -I primitives/include &
        jobs+=($!)
        [ ${#jobs[@]} -lt "$(nproc)" ] || { wait "${jobs[0]}" && jobs=("${jobs[@]:1}"); }
    done
    for source in "${jobs[@]}"; do wait "$source"; done
}

# The seeds to try: 1, or for a longer hunt 1 to $SCOPEWISE_ROUNDS. Without that, a kernel gets few schedules.
seeds() { seq "${SCOPEWISE_ROUNDS:-1}"; }
effort=(--schedules 12)
[ -z "${SCOPEWISE_ROUNDS:-}" ] || effort=()

# vet STATUS ARGUMENT...: as sw, with the JSON in $work/vet.json.
vet() { sw "$1" vet --json "$work/vet.json" "${effort[@]}" "${@:2}"; }

# finds KIND LINE...: there are findings, the first is of that kind, and all are on those lines.
finds() {
    local kind=$1 IFS=,
    shift
    json vet.json ".findings[0].kind == \"$kind\" and ([.findings[].lines[]] - [$*] == [])"
}
