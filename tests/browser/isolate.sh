#!/usr/bin/env bash
# Runs a command in a network namespace of its own, where the system allows one. Chromium offers WebRTC only on an
# interface that is not loopback, and a test may block UDP there.
set -euo pipefail
if [[ ${TEST_ADDRESS:-} ]]; then
    ip link set lo up
    ip link add near type veth peer name far
    ip address add "$TEST_ADDRESS/24" dev near
    ip link set near up
    ip link set far up
    ip route add default dev near
    # The rule for local addresses moves down, to make room for one that blocks.
    ip rule add pref 10 table local
    ip rule del pref 0
elif unshare -rn ip link add near type veth peer name far 2>/dev/null; then
    TEST_ADDRESS=10.77.0.1 PATH=$PATH:/usr/sbin:/sbin exec unshare -rn "$0" "$@"
fi
exec "$@"
