#!/bin/bash
# Outlives the JVM that feeds it. Reads "+GROUP" and "-GROUP" lines until the pipe closes, which
# kill -9 of the JVM does too; then ends the process groups that are left and removes the folder $1.
trap '' HUP INT TERM
declare -A groups
while read -r line; do
  case $line in
    +*) groups[${line:1}]=1 ;;
    -*) unset "groups[${line:1}]" ;;
  esac
done
for group in "${!groups[@]}"; do
  kill -KILL -- "-$group" "$group"
done
# A dying process may still create a file.
for _ in 1 2 3 4 5; do
  rm -rf -- "$1" && break
  sleep 0.2
done
