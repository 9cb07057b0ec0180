#!/usr/bin/env bash
# Holds the Lua stubs that `quarrel new` writes against a new pack's script, and against slips in it.
#
#   tests/editors/stubs.sh target/debug/quarrel
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  lua-language-server --check "$scratch/pack" --checklevel=Warning \
    --logpath="$scratch/log" --metapath="$scratch/meta" >"$scratch/said"
}

"$1" new pack "$scratch/pack" >/dev/null
check || { cat "$scratch/said" && exit 1; }

cat >"$scratch/pack/scripts/slips.lua" <<'LUA'
---@param ctx Context
return function(ctx)
  ctx:damgae(ctx.targte, ctx.source.stast.hp)
  require("std.chase").attack(ctx, ctx.tick)
end
LUA
check || true
for slip in '`damgae`' '`targte`' '`stast`' 'to parameter `Unit`'; do
  grep -qF "$slip" "$scratch/said" || { echo "missed: $slip" && exit 1; }
done
echo "a new pack passes, and 4 slips are caught"
