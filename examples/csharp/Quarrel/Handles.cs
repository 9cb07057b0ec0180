// A class for each handle of quarrel.h, which describes what the methods do.

#nullable enable

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;
using static Quarrel.Native;

namespace Quarrel
{
    public sealed class QuarrelException : Exception
    {
        internal QuarrelException(Status status) : base(Marshal.PtrToStringUTF8(quarrel_last_error())) => Status = status;

        public Status Status { get; }
    }

    /// <summary>Dispose of it when done. It has no finalizer, which could free a frame that is being read.</summary>
    public abstract unsafe class Handle : IDisposable
    {
        internal IntPtr Raw;

        private protected delegate Status Filler(byte* buffer, nuint capacity, out nuint count);

        public void Dispose()
        {
            var raw = System.Threading.Interlocked.Exchange(ref Raw, IntPtr.Zero);
            GC.SuppressFinalize(this);
            Check(Free(raw));
        }

        private protected abstract Status Free(IntPtr raw);

        private protected static void Check(Status status)
        {
            if (status != Status.Ok) throw new QuarrelException(status);
        }

        private protected static T Checked<T>(Status status, T result)
        {
            Check(status);
            return result;
        }

        private protected static ArraySegment<byte> Bytes(Filler fill)
        {
            for (var buffer = new byte[256]; ;)
            {
                fixed (byte* start = buffer)
                {
                    var status = fill(start, (nuint)buffer.Length, out var count);
                    if (status != Status.ShortBuffer) return Checked(status, new ArraySegment<byte>(buffer, 0, (int)count));
                    buffer = new byte[(int)count + 1];
                }
            }
        }

        private protected static string TextOf(Filler fill) => System.Text.Encoding.UTF8.GetString(Bytes(fill));
    }

    public sealed unsafe class Loader : Handle
    {
        public Loader() => Check(quarrel_loader_new(out Raw));

        public void AddPack(string pack) => Check(quarrel_loader_add_pack(Raw, pack));
        public void Set(string path, string value) => Check(quarrel_loader_set(Raw, path, value));
        public Content Load(string scenario) => new(Checked(quarrel_loader_load(Raw, scenario, out var it), it));

        public void EmbedPack(IReadOnlyDictionary<string, byte[]> files)
        {
            using var memory = new Scratch();
            var all = files.Select(it => new NativeFile { Path = memory.Text(it.Key), Bytes = memory.Bytes(it.Value), Count = (nuint)it.Value.Length });
            fixed (NativeFile* start = all.ToArray()) Check(quarrel_loader_embed_pack(Raw, start, (nuint)files.Count));
        }

        private protected override Status Free(IntPtr raw) => quarrel_loader_free(raw);
    }

    public sealed class Content : Handle
    {
        internal Content(IntPtr raw) => Raw = raw;

        public Data Warnings() => new(Checked(quarrel_content_warnings(Raw, out var it), it));
        public Data Definition(string kind, string name) => new(Checked(quarrel_content_definition(Raw, kind, name, out var it), it));

        private protected override Status Free(IntPtr raw) => quarrel_content_free(raw);
    }

    public sealed class Watcher : Handle
    {
        public Watcher(Loader loader, string scenario, Content content) => Check(quarrel_watcher_new(loader.Raw, scenario, content.Raw, out Raw));

        public Content? Poll() => Checked(quarrel_watcher_poll(Raw, out var it), it) == IntPtr.Zero ? null : new(it);

        private protected override Status Free(IntPtr raw) => quarrel_watcher_free(raw);
    }

    public sealed unsafe class Match : Handle
    {
        internal Match(IntPtr raw) => Raw = raw;

        public Match(Content content, ulong? seed = null, uint ticks = 0)
        {
            ulong chosen = seed ?? 0;
            Check(quarrel_match_new(content.Raw, seed is null ? null : &chosen, ticks, out Raw));
        }

        public Match(Content content, byte[] snapshot) => Check(quarrel_match_restore(content.Raw, snapshot, (nuint)snapshot.Length, out Raw));

        public State State => Checked(quarrel_match_state(Raw, out var it), it);

        public void Step() => Check(quarrel_match_step(Raw));
        public void Order(string json) => Check(quarrel_match_order(Raw, json));
        public void TakeOver(string team, bool taken = true) => Check(quarrel_match_take_over(Raw, team, taken));
        public void EndTurn() => Check(quarrel_match_end_turn(Raw));
        public void Reload(Content content) => Check(quarrel_match_reload(Raw, content.Raw));
        public Content Content() => new(Checked(quarrel_match_content(Raw, out var it), it));
        public Frame Frame(string? team) => new(Checked(quarrel_match_frame(Raw, team, out var it), it));
        public Data Events(string? team) => new(Checked(quarrel_match_events(Raw, team, out var it), it));
        public Data View(string? team) => new(Checked(quarrel_match_view(Raw, team, out var it), it));
        public uint UnitIndex(string name) => Checked(quarrel_match_unit_index(Raw, name, out var it), it);
        public string UnitName(uint index) => TextOf((byte* to, nuint room, out nuint count) => quarrel_match_unit_name(Raw, index, to, room, out count));
        public string Hash() => TextOf((byte* to, nuint room, out nuint count) => quarrel_match_hash(Raw, to, room, out count));
        public byte[] Snapshot() => Bytes((byte* to, nuint room, out nuint count) => quarrel_match_snapshot(Raw, to, room, out count)).ToArray();
        public void Save(string path) => Check(quarrel_match_save(Raw, path));
        public void Record(string path) => Check(quarrel_match_record(Raw, path));
        public void StopRecording() => Check(quarrel_match_stop_recording(Raw));

        /// <summary>Gives a batch of orders to use one ability.</summary>
        public void Order(string ability, params Order[] orders)
        {
            using var memory = new Scratch();
            var (name, named) = (memory.Text(ability), orders.ToArray());
            for (int i = 0; i < named.Length; i++) named[i].Ability = name;
            fixed (Order* start = named) Check(quarrel_match_order_batch(Raw, start, (nuint)named.Length));
        }

        public void Subscribe(params string[] kinds)
        {
            using var memory = new Scratch();
            Check(quarrel_match_subscribe(Raw, kinds.Select(memory.Text).ToArray(), (nuint)kinds.Length));
        }

        /// <summary>Fills the start of a buffer, and returns that part.</summary>
        public Span<double> Stat(string? team, string stat, Span<double> buffer)
        {
            fixed (double* start = buffer)
            {
                Check(quarrel_match_stat(Raw, team, stat, start, (nuint)buffer.Length, out var count));
                return buffer[..(int)count];
            }
        }

        private protected override Status Free(IntPtr raw) => quarrel_match_free(raw);
    }

    public sealed unsafe class Frame : Handle
    {
        internal Frame(IntPtr raw) => Raw = raw;

        NativeFrame* Fields => Raw != IntPtr.Zero ? (NativeFrame*)Raw : throw new ObjectDisposedException(nameof(Frame));

        public uint Tick => Fields->Tick;
        public Space Space => Fields->Space;
        public int Width => (int)Fields->Width;
        public int Height => (int)Fields->Height;
        public string? Winner => Marshal.PtrToStringUTF8(Fields->Winner);
        public ReadOnlySpan<Unit> Units => Fields->Units.Of<Unit>();
        public ReadOnlySpan<Shot> Shots => Fields->Shots.Of<Shot>();
        public ReadOnlySpan<Area> Areas => Fields->Areas.Of<Area>();
        public ReadOnlySpan<ushort> Cells => Fields->Cells.Of<ushort>();
        public ReadOnlySpan<Obstacle> Obstacles => Fields->Obstacles.Of<Obstacle>();

        public string TerrainName(ushort place) => Marshal.PtrToStringUTF8(Fields->Terrains.Of<IntPtr>()[place])!;

        private protected override Status Free(IntPtr raw) => quarrel_frame_free(raw);
    }

    public sealed unsafe class Data : Handle
    {
        internal Data(IntPtr raw) => Raw = raw;

        public int Count(string path = "") => (int)Checked(quarrel_data_count(Raw, path, out var it), it);
        public double Number(string path) => Checked(quarrel_data_number(Raw, path, out var it), it);
        public string Text(string path = "") => TextOf((byte* to, nuint room, out nuint count) => quarrel_data_text(Raw, path, to, room, out count));

        private protected override Status Free(IntPtr raw) => quarrel_data_free(raw);
    }

    public sealed class Replay : Handle
    {
        public Replay(string path) => Check(quarrel_replay_open(path, out Raw));

        public (uint First, uint Last) Ticks => Checked(quarrel_replay_ticks(Raw, out var first, out var last), (first, last));

        public Frame Frame(uint tick, string? team) => new(Checked(quarrel_replay_frame(Raw, tick, team, out var it), it));
        public Data Events(uint tick, string? team) => new(Checked(quarrel_replay_events(Raw, tick, team, out var it), it));
        public Match Resume(uint tick) => new(Checked(quarrel_replay_resume(Raw, tick, out var it), it));
        public void Verify() => Check(quarrel_replay_verify(Raw));

        private protected override Status Free(IntPtr raw) => quarrel_replay_free(raw);
    }

    // Copies in native memory, for the length of one call.
    internal sealed class Scratch : IDisposable
    {
        readonly List<IntPtr> blocks = new();

        public IntPtr Text(string text) => Bytes(System.Text.Encoding.UTF8.GetBytes(text + '\0'));

        public IntPtr Bytes(byte[] bytes)
        {
            blocks.Add(Marshal.AllocHGlobal(bytes.Length + 1));
            Marshal.Copy(bytes, 0, blocks[^1], bytes.Length);
            return blocks[^1];
        }

        public void Dispose() => blocks.ForEach(Marshal.FreeHGlobal);
    }
}
