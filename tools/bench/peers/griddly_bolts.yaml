# The rules of `horde/bolts-*` in Griddly's language. The driver supplies the map.
Version: "0.1"
Environment:
  Name: Bolts
  Player: { Count: 2 }
  Levels: ["s1 . s2\n"]

Objects:
  - { Name: wall, MapCharacter: w }
  - { Name: soldier, MapCharacter: s, Variables: [{ Name: hp, InitialValue: 10 }] }
  - Name: bolt
    MapCharacter: b
    Variables: [{ Name: range, InitialValue: 6 }]
    InitialActions: [{ Action: fly, Delay: 1 }]

Actions:
  - Name: move
    Behaviours:
      - { Src: { Object: soldier, Commands: [{ mov: _dest }] }, Dst: { Object: _empty } }

  - Name: strike
    Behaviours:
      - Src: { Object: soldier, Preconditions: [{ neq: [src._playerId, dst._playerId] }] }
        Dst:
          Object: soldier
          Commands: [{ sub: [hp, 2] }, { lte: { Arguments: [hp, 0], Commands: [{ remove: true }] } }]

  - Name: shoot
    Behaviours:
      - { Src: { Object: soldier }, Dst: { Object: _empty, Commands: [{ spawn: bolt }] } }

  - Name: fly
    InputMapping: { Internal: true }
    Behaviours:
      - Src:
          Object: bolt
          Commands:
            - if:
                Conditions: { gt: [range, 0] }
                OnTrue: [{ decr: range }, { mov: _dest }, { exec: { Action: fly, Delay: 1 } }]
                OnFalse: [{ remove: true }]
        Dst: { Object: _empty }
      - Src: { Object: bolt, Commands: [{ remove: true }] }
        Dst:
          Object: soldier
          Commands: [{ sub: [hp, 1] }, { lte: { Arguments: [hp, 0], Commands: [{ remove: true }] } }]
      - { Src: { Object: bolt, Commands: [{ remove: true }] }, Dst: { Object: [wall, bolt] } }
