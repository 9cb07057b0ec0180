// Uses each method and each field of the C# example's wrapper. It runs in an empty folder.

using System;
using System.IO;
using System.Linq;
using System.Text;
using Quarrel;

const string Rules = @"
rules = { space = 'square', ticks_per_second = 4 }
unit.giant = { stats.hp = 20, abilities = ['throw', 'stamp'] }
ability.throw.reach.range = 9
ability.stamp.reach.range = 9
ability.throw.delivery = { type = 'projectile', speed = 1 }
ability.stamp.delivery = { type = 'area', radius = 1, fuse = 5 }
ability.stamp.effects.hurt = { type = 'damage', amount = 30 }";
const string Field = @"
map = '''
......#
.......'''
unit = [{ name = 'Þór', type = 'giant', team = 'red', at = [0, 1] }, { name = 'Ýmir', type = 'giant', team = 'blue', at = [5, 1] }]";

using var loader = new Loader();
var files = new[] { ("pack.toml", "name = 'it'\nversion = '1.0.0'"), ("rules.toml", Rules), ("scenarios/field.toml", Field) };
loader.EmbedPack(files.ToDictionary(it => it.Item1, it => Encoding.UTF8.GetBytes(it.Item2)));
loader.Set("unit.giant.stats.hp", "25");
Fails(Status.BadContent, () => loader.Load("it/none"));
using var content = loader.Load("it/field");
Fails(Status.CannotWatch, () => _ = new Watcher(loader, "it/field", content));
Same((content.Definition("unit", "giant").Number("/stats/hp"), content.Warnings().Text()[0]), (25, '['));

using var match = new Match(content);
match.Record("field.replay");
match.TakeOver("red");
match.Subscribe("used", "died");
match.Order("stamp", new Order { Unit = 0, Aim = Aim.At, X = 5, Y = 1 });
match.Step();
match.Order(@"{""unit"": ""Ýmir"", ""use"": ""throw"", ""dir"": ""W""}");
match.Step();
Same((match.State.Tick, match.State.TicksPerSecond, match.State.IsOver, match.State.AwaitsOrders), (2u, 4, false, false));
Same((match.UnitIndex("Ýmir"), match.UnitName(0), match.Events("red").Text("/0/unit")), (1u, "Þór", "Ýmir"));
Same((match.Stat(null, "hp", new double[9]).Length, match.View(null).Count("/units")), (2, 2));

var frame = match.Frame(null);
Same((frame.Tick, frame.Space, frame.Width, frame.Height, frame.Winner), (2u, Space.Square, 7, 2, null));
Same((frame.Cells.Length, frame.TerrainName(frame.Cells[6]), frame.Obstacles.Length), (14, "wall", 0));
var (unit, shot, area) = (frame.Units[1], frame.Shots[0], frame.Areas[0]);
Same((unit.Name, unit.Kind, unit.Team, unit.Index), ("Ýmir", "giant", "blue", 1u));
Same((unit.At.X, unit.At.Y, unit.Size.X, unit.Heading, unit.Hp, unit.MaxHp), (5, 1, 1, double.NaN, 25, 25));
Same((shot.Ability, shot.Team, shot.At.X, shot.At.Y), ("throw", "blue", 4, 1));
Same((area.Ability, area.Team, area.At.X, area.Radius, area.Strikes), ("stamp", "red", 5, 1, 6u));
Same(area.Cells.ToArray().Any(cell => (cell.X, cell.Y) == (4, 0)), true);
frame.Dispose();
frame.Dispose();

var restored = new Match(match.Content(), match.Snapshot());
Same(restored.Hash(), match.Hash());
restored.Dispose();
Fails(Status.BadArgument, restored.Step);
match.Save("field.save");
match.Reload(content);
while (!match.State.IsOver) match.Step();
Fails(Status.NotFound, match.EndTurn);
match.StopRecording();

using var replay = new Replay("field.replay");
replay.Verify();
Same((replay.Ticks, replay.Frame(6, null).Winner, replay.Events(1, null).Count() > 0), ((0u, 6u), "red", true));
Same(new Replay("field.save").Resume(2).State.Tick, 2u);

foreach (var (path, text) in files)
{
    Directory.CreateDirectory("it/scenarios");
    File.WriteAllText($"it/{path}", text.Replace("[0, 1]", "[1, 1]"));
}
using var onDisk = new Loader();
onDisk.AddPack("it");
using var watcher = new Watcher(onDisk, "it/field", onDisk.Load("it/field"));
File.WriteAllText("it/rules.toml", Rules.Replace("square", "plane"));
Content? saved;
while ((saved = watcher.Poll()) is null) System.Threading.Thread.Sleep(10);
var plane = new Match(saved).Frame(null);
var wall = plane.Obstacles[0];
Same((plane.Space, plane.TerrainName(wall.Terrain), wall.Radius), (Space.Plane, "wall", 0));
Same((wall.Corners.Length, wall.Corners.ToArray().Sum(it => it.X)), (4, 26));

static void Same<T>(T found, T expected)
{
    if (!Equals(found, expected)) throw new InvalidOperationException($"{found} is not {expected}");
}

static void Fails(Status expected, Action work)
{
    var found = Status.Ok;
    try { work(); } catch (QuarrelException error) { found = error.Status; }
    Same(found, expected);
}
