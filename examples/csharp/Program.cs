// Plays the wizard of examples/siege for 300 ticks, from what its team sees.
//
//   LD_LIBRARY_PATH=target/release dotnet run --project examples/csharp -- examples/siege

using System;
using Quarrel;

const string Team = "blue";

try
{
    using var loader = new Loader();
    Array.ForEach(args, loader.AddPack);
    using var content = loader.Load("siege/cellar");
    using var match = new Match(content, seed: 7, ticks: 300);
    match.Subscribe("died");
    uint hero = match.UnitIndex("hero");
    while (!match.State.IsOver)
    {
        GiveOrders(match, hero);
        match.Step();
        using var events = match.Events(Team);
        for (int i = 0; i < events.Count(); i++)
        {
            Console.WriteLine($"{events.Number($"/{i}/tick")}: {events.Text($"/{i}/unit")} dies");
        }
    }
    Console.WriteLine($"hash {match.Hash()}");
    return 0;
}
catch (QuarrelException error)
{
    Console.Error.WriteLine($"{error.Status}: {error.Message}");
    return 1;
}

// Stands in for a player: it shoots at the newest enemy in sight.
static void GiveOrders(Match match, uint hero)
{
    using var frame = match.Frame(Team);
    for (int i = frame.Units.Length - 1; i >= 0; i--)
    {
        if (frame.Units[i].Team is not (null or Team))
        {
            match.Order("bolt", new Order { Unit = hero, Aim = Aim.Unit, Target = frame.Units[i].Index });
            return;
        }
    }
}
