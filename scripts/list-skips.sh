#!/usr/bin/env bash
# Lists what CTest's latest run skipped, and why: list-skips.sh BUILD
log=$(ls -t "$1"/Testing/Temporary/LastTest.log* | head -1)
grep -h '^SKIPPED ' "$log" | sort -u
