# What selene needs to know of LÖVE.
base: lua51
globals:
  love:
    any: true
