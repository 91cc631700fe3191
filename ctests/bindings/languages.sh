#!/usr/bin/env bash
# tally.hpp and the Python package, as they are installed.
# shellcheck source=ctests/packaging/installed.inc
. "$(dirname "$0")/../packaging/installed.inc"
unset PAPI_OUTPUT_DIRECTORY TALLY_LIBRARY PYTHONPATH
export PATH=$prefix/bin:$PATH PAPI_EVENTS=faults PYTHONDONTWRITEBYTECODE=1
stage_build >/dev/null || exit 2

cxx_counts_and_cleans_up() {
    need c++
    cd "$(mktemp -d -p "$scratch")"
    c++ -std=c++11 -O1 -Wall -Wextra -Wpedantic -Wshadow -Werror -x c++ "$source/ctests/bindings/client.cpp.in" \
        -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lpapi -o client
    run ./client
    run tally report --json
    expect_json '[(r["path"], r["calls"], r["unclosed"]) for r in doc["regions"]] == [("outer", 1, 0), ("outer/step 1", 1, 0)]'
}

# expect_python_counts FOLDER
expect_python_counts() {
    run env PYTHONPATH="$1" python3 "$source/ctests/bindings/client.py"
    run env PYTHONPATH="$1" python3 -c 'import json, tally; print(json.dumps({"rows": tally.load_report()}))'
    expect_json '[(r["path"], r["calls"], r["faults"] // 1000) for r in doc["rows"]] == [("outer", 1, 3), ("outer/touch", 3, 3), ("named", 1, 0)]'
}

python_is_installed_under_the_prefix() {
    cd "$(mktemp -d -p "$scratch")"
    expect_python_counts "$prefix/lib/tally/python"
}

pip_installs_it_from_the_tree() {
    local python=/usr/bin/python3
    $python -c 'import setuptools, wheel, pip' 2>/dev/null || skip "$python lacks pip, setuptools or wheel"
    cd "$(mktemp -d -p "$scratch")"
    # pip builds where the source is.
    mkdir -p tree/src
    cp "$source/pyproject.toml" tree
    cp -r "$source/src/bindings" tree/src
    $python -m pip install --quiet --no-index --no-build-isolation --target site ./tree
    expect test -e site/tally/py.typed
    expect test -d "site/tally-$(sed -n 's/^RELEASE := //p' "$build/Makefile").dist-info"
    expect_python_counts "$PWD/site"
}

run_checks cxx_counts_and_cleans_up python_is_installed_under_the_prefix pip_installs_it_from_the_tree
