# shellcheck shell=bash
# Sourced by scripts/run and scripts/test.

# Under WSL there is no /dev/nvidiactl, and a container may lack nvidia-smi.
has_nvidia_gpu() { [[ $(nvidia-smi -L 2>/dev/null) == GPU* || -e /dev/nvidiactl ]]; }

# configure_with_cuda nvrtc|nvcc: a GPU is never left untested for want of a toolkit.
configure_with_cuda() {
    if "$(dirname "${BASH_SOURCE[0]}")/configure" "$1" >/dev/null; then return; fi
    echo "This machine has an NVIDIA GPU, but the build could not be set up for it. If the CUDA Toolkit is what is missing,
do one of these, and run this again:
  - put micromamba, mamba or conda on PATH, with access to conda-forge;
  - install the CUDA Toolkit, 12 or later, and set CUDA_HOME to its folder;
  - to leave the GPU untested, set SCOPEWISE_CMAKE_FLAGS=-DSCOPEWISE_CUDA=OFF." >&2
    exit 3
}
