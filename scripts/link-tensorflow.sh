#!/usr/bin/env bash
# Builds the binding of @tensorflow/tfjs-node-gpu against a libtensorflow 2 that is already on this Linux machine.
# Usage, from the folder that holds node_modules: link-tensorflow.sh PREFIX   (PREFIX has lib/ and include/)
set -euo pipefail

prefix=$(realpath "${1:?usage: link-tensorflow.sh PREFIX, where PREFIX/lib holds libtensorflow.so}")
[ -e "$prefix/lib/libtensorflow.so" ] || { echo "$prefix/lib has no libtensorflow.so" >&2; exit 1; }
package=$(dirname "$(node -p "require.resolve('@tensorflow/tfjs-node-gpu/package.json')")")
headers=$(dirname "$(realpath "$(command -v node)")")/../include/node
binding=$package/lib/napi-v8/tfjs_binding.node

mkdir -p "$(dirname "$binding")"
"${CXX:-g++}" -std=c++17 -O2 -w -shared -fPIC -DNODE_GYP_MODULE_NAME=tfjs_binding \
  -I"$headers" -I"$prefix/include" "$package"/binding/*.cc \
  -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -ltensorflow -ltensorflow_framework -o "$binding"

# Node loads the system's libstdc++ first. Where the prefix needs its own, the engine preloads it from this link.
mkdir -p "$package/deps"
ln -sfn "$prefix/lib" "$package/deps/lib"
echo "linked $binding to $prefix/lib/libtensorflow.so"
