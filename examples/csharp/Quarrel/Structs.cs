// The enums and structs of quarrel.h, field for field.

#nullable enable
#pragma warning disable CS0649, CA1051 // The library fills these fields.

using System;
using static System.Runtime.InteropServices.Marshal;

namespace Quarrel
{
    public enum Status
    {
        Ok, BadArgument, BadHandle, ShortBuffer, BadContent, NotFound, Storage, CannotReload,
        CannotWatch, Diverged, Internal,
    }

    public enum Aim : uint { None, Unit, At, Offset, Toward }

    public enum Space { Square, Hex, Plane }

    public readonly struct Point
    {
        public readonly double X, Y;
    }

    public readonly struct State
    {
        public readonly double TicksPerSecond;
        public readonly uint Tick;
        readonly byte isOver, awaitsOrders;

        public bool IsOver => isOver != 0;
        public bool AwaitsOrders => awaitsOrders != 0;
    }

    public struct Order
    {
        internal IntPtr Ability;
        public uint Unit;
        public Aim Aim;
        public uint Target;
        public double X, Y;
    }

    // The texts and lists of these four belong to their frame, and last until it is disposed.

    public readonly struct Unit
    {
        readonly IntPtr name, kind, team;
        public readonly uint Index;
        public readonly Point At, Size;
        public readonly double Heading, Hp, MaxHp;

        public string Name => PtrToStringUTF8(name)!;
        public string Kind => PtrToStringUTF8(kind)!;
        public string? Team => PtrToStringUTF8(team);
    }

    public readonly struct Shot
    {
        public readonly ulong Id;
        readonly IntPtr ability, team;
        public readonly Point At;

        public string? Ability => PtrToStringUTF8(ability);
        public string? Team => PtrToStringUTF8(team);
    }

    public readonly struct Area
    {
        public readonly ulong Id;
        readonly IntPtr ability, team;
        public readonly Point At;
        public readonly double Radius;
        readonly NativeList cells;
        public readonly uint Strikes;

        public string? Ability => PtrToStringUTF8(ability);
        public string? Team => PtrToStringUTF8(team);
        public ReadOnlySpan<Point> Cells => cells.Of<Point>();
    }

    public readonly struct Obstacle
    {
        readonly NativeList corners;
        public readonly double Radius;
        public readonly ushort Terrain;

        public ReadOnlySpan<Point> Corners => corners.Of<Point>();
    }

    internal readonly struct NativeFrame
    {
        public readonly uint Tick;
        public readonly Space Space;
        public readonly uint Width, Height;
        public readonly IntPtr Winner;
        public readonly NativeList Units, Shots, Areas, Terrains, Cells, Obstacles;
    }

    // A pointer, and the count that follows it.
    internal readonly unsafe struct NativeList
    {
        readonly void* start;
        readonly nuint count;

        public ReadOnlySpan<T> Of<T>() where T : unmanaged => new(start, (int)count);
    }

    internal struct NativeFile
    {
        public IntPtr Path, Bytes;
        public nuint Count;
    }
}
