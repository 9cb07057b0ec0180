---@meta

---What Rust gives the library's wrappers.
---@class SandboxNative
---@field charge fun(steps: number) Raises an error once the budget is spent.
---@field caught fun(problem: any): any Makes an error fit for a script, or raises it again.
---@field sort_handles fun(keys: userdata[]): boolean False if the keys have no order.
---@field raw_next fun(t: table, key: any): any, any Follows the order in memory.
---@field print fun(line: string)
---@field pause_collector fun() Holds until the end of the call.
