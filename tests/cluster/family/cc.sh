#!/bin/sh
# cc, noting in $NODE_HOME/compiled a checksum of each unit that it builds. It waits while the node
# has a file `compiler-gate`, and claims the version $NODE_COMPILER if that is set.
if [ "$1" = --version ] && [ -n "${NODE_COMPILER:-}" ]; then
    echo "$NODE_COMPILER"
    exit
fi
case " $* " in
*" -shared "*)
    if grep -q '^#define step ' "$1"; then
        cksum <"$1" >>"$NODE_HOME/compiled"
        while [ -e "$NODE_HOME/compiler-gate" ]; do
            : >"$NODE_HOME/held"
            sleep 0.05
        done
    fi
    ;;
esac
exec cc "$@"
