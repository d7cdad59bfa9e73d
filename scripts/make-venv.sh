#!/bin/sh
# Make .venv with Python 3.10, Rasa 3.6 and the development tools. Does nothing if it is ready.
# With the argument `core`, make .venv-core instead: Python 3.14, numpy 2 and no Rasa.
#   PYTHON           a Python of that version to use
#   TORCH_CPU_INDEX  where torch's CPU build comes from, on Linux with no NVIDIA GPU
set -eu
cd "$(dirname "$0")/.."

tools=$PWD/.python # what we had to fetch: uv, or a Python
if [ "${1:-}" = core ]; then
    venv=.venv-core version=3.14 pinned='numpy>=2'
else
    # Left free, the resolver takes an older Rasa for the sake of newer libraries.
    venv=.venv version=3.10 pinned='rasa>=3.6.21,<3.7'
fi
unfinished=$venv/.unfinished

# Run it rather than look for it: a pyenv shim exists even when it cannot start.
has_version() { "$1" --version 2>/dev/null | grep -q "^Python $version\."; }
is_ready() { "$venv/bin/python" -I scripts/check_venv.py "$pinned"; }
is_recent_uv() { "$1" pip install --help 2>/dev/null | grep -q -e --group; }

find_uv() {
    uv=uv
    is_recent_uv "$uv" && return
    uv=$tools/uv/bin/uv
    is_recent_uv "$uv" && return
    echo "Getting uv, the installer."
    for candidate in "$python" python3 /usr/bin/python3; do
        rm -rf "$tools/uv"
        "$candidate" -m pip install --quiet --target "$tools/uv" uv 2>/dev/null || continue
        is_recent_uv "$uv" && return
    done
    curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$tools/uv/bin" sh
    is_recent_uv "$uv" && return
    echo "Could not get uv. Install it (https://docs.astral.sh/uv/) and try again." >&2
    exit 1
}

find_python() {
    for python in "${PYTHON:-}" "python$version" python3 \
        "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version"*/bin/python \
        "/opt/homebrew/opt/python@$version/bin/python$version" \
        "$tools/cpython-$version"*/bin/python3 "$tools/conda-$version/bin/python"; do
        has_version "$python" && return
    done
    return 1
}

get_python() {
    python=$("$uv" python find --system --no-project "$version" 2>/dev/null) && return
    echo "Getting Python $version."
    for conda in micromamba mamba conda; do
        command -v "$conda" >/dev/null || continue
        rm -rf "$tools/conda-$version"
        "$conda" create -q -y -p "$tools/conda-$version" --override-channels -c conda-forge \
            "python=$version" && find_python && return
    done
    UV_PYTHON_INSTALL_BIN=0 "$uv" python install --install-dir "$tools" "$version" &&
        find_python && return
    echo "Could not get Python $version. Install it, then run: make PYTHON=/path/to/python" >&2
    exit 1
}

# PyPI's torch for Linux brings gigabytes of CUDA. Ask first which version fits beside Rasa, or
# the main install would replace ours.
prefer_cpu_torch() {
    [ "$(uname -s)" = Linux ] || return 0
    nvidia-smi >/dev/null 2>&1 && return
    torch=$(echo "$pinned" | "$uv" pip compile --quiet --python "$venv" - pyproject.toml \
        --group dev | grep '^torch==') || return 0
    UV_HTTP_RETRIES=1 "$uv" pip install --quiet --python "$venv" --no-deps "$torch" \
        --index-url "${TORCH_CPU_INDEX:-https://download.pytorch.org/whl/cpu}" 2>/dev/null ||
        echo "torch's CPU build cannot be reached, so PyPI's larger one is used."
}

if [ "$(uname -sm)" = "Darwin x86_64" ]; then
    echo "Training needs torch 2.5 or later, which has no build for Intel Macs. Use Linux, or" \
        "a Mac with Apple silicon and a terminal that does not run under Rosetta." >&2
    exit 1
fi

if [ -e "$unfinished" ]; then
    echo "Removing a half-made $venv."
    rm -rf "$venv"
elif has_version "$venv/bin/python"; then
    is_ready 2>/dev/null && exit
elif [ -e "$venv" ] || [ -L "$venv" ]; then
    aside=$venv-$(date +%Y%m%d-%H%M%S)
    echo "$venv has no working Python $version. Moving it to $aside, which you may delete."
    mv "$venv" "$aside"
fi

# Trust the system's certificates, as company proxies require. The second name is older uv's.
export UV_SYSTEM_CERTS=1 UV_NATIVE_TLS=1

if find_python; then find_uv; else find_uv && get_python; fi
if [ ! -e "$venv" ]; then
    "$uv" venv --quiet --seed --no-project "$venv" \
        --python "$("$python" -c 'import sys; print(sys.executable)')"
    touch "$unfinished"
fi
echo "Installing the package and the tools into $venv. The first time takes a few minutes."
prefer_cpu_torch
"$uv" pip install --quiet --python "$venv" --editable . "$pinned" --group dev
is_ready
rm -f "$unfinished"
