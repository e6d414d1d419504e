#!/bin/sh
# Stands in for ksweep ($SPY_ON), and prints what each worker is given.
if [ "$1" = worker ]; then
    echo "spy: rocr=${ROCR_VISIBLE_DEVICES-} hip=${HIP_VISIBLE_DEVICES-}" \
        "cuda=${CUDA_VISIBLE_DEVICES-} $(echo "$*" | grep -o -e '--device .*')" >&2
fi
exec "$SPY_ON" "$@"
