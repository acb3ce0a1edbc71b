#!/usr/bin/env bash
# On a machine with an NVIDIA driver and no toolkit, the scripts fetch one or give the remedy. The driver and the conda
# client are stand-ins, and nothing is installed.
# shellcheck source=harness/cli/testing.sh
source harness/cli/testing.sh
mkdir "$work/bin"
IFS=: read -ra folders <<<"$PATH"
for folder in "${folders[@]}"; do [ ! -d "$folder" ] || cp -sn "$folder"/* "$work/bin" 2>/dev/null || true; done
rm -f "$work"/bin/{micromamba,mamba,conda,nvcc,nvidia-smi,apt-get}
unset CUDA_HOME CUDA_PATH MAMBA_EXE CONDA_EXE
export PATH=$work/bin SCOPEWISE_BUILD=$work/build work driver=13.1 card=9.0
export SCOPEWISE_CMAKE_FLAGS='-DCMAKE_IGNORE_PATH=/usr/local/cuda;/usr/local/cuda/include;/opt/cuda;/opt/cuda/include'
[ ! -e /usr/include/nvrtc.h ] || skip "a toolkit among the system's headers cannot be hidden"

stand_in() { printf '#!/usr/bin/env bash\n%s\n' "$(cat)" >"$work/bin/$1" && chmod +x "$work/bin/$1"; }
stand_in nvidia-smi <<'END'
case ${1:-} in -L) echo 'GPU 0: stand-in' ;; --query*) echo "$card" ;; *) echo "| CUDA Version: $driver |" ;; esac
END

# exits STATUS COMMAND...
exits() {
    local got=0
    "${@:2}" >"$work/out" 2>"$work/err" || got=$?
    [ $got = "$1" ] || fail "${*:2} exited $got, not $1"
}

for script in run test; do
    exits 3 scripts/$script
    has err 'put micromamba, mamba or conda on PATH'
    has err 'set CUDA_HOME'
done
exits 77 scripts/toolchains "$work/audit"

stand_in conda <<'END'
echo "$*" >"$work/asked"
mkdir -p "$5"/{conda-meta,targets/x86_64-linux/include}
touch "$5"/targets/x86_64-linux/include/{cuda,nvrtc}.h
END
while read -r driver card version; do
    exits 0 scripts/toolchains --nvrtc "$work/$driver-$card"
    has asked "cuda-nvrtc-dev cuda-cudart-dev cuda-version>=12,<=$version"
done <<'ROWS'
13.1 9.0 13.0
12.4 9.0 12.4
13.0 7.0 12.9
ROWS
driver=11.8 card=8.0 exits 3 scripts/toolchains --nvrtc "$work/old"
has err 'driver 525'

# The stand-in's headers are empty, so make is one too, and the command that it makes says what it was asked.
rm "$work/bin/"{gmake,make} 2>/dev/null || true
for name in make gmake; do
    stand_in $name <<'END'
printf '#!/bin/sh\necho "$*"\n' >"$SCOPEWISE_BUILD/scopewise" && chmod +x "$SCOPEWISE_BUILD/scopewise"
END
done
driver=13.0 card=9.0 exits 0 scripts/run --require-gpu
has out 'run --require-gpu'
has build/build.log "cuda back end: headers in $work/build/cuda/targets/x86_64-linux/include"
rm "$work/asked"
exits 0 scripts/run
[ ! -e "$work/asked" ] || fail 'the toolkit was fetched twice'
