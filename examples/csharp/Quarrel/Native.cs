// The functions of quarrel.h, which describes them.

#nullable enable
#pragma warning disable CA2101 // The analyser does not know that UTF-8 loses no character.

using System;
using System.Runtime.InteropServices;

namespace Quarrel
{
    internal static unsafe class Native
    {
        const string Library = "quarrel";
        const CallingConvention Cdecl = CallingConvention.Cdecl;
        const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr quarrel_last_error();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern IntPtr quarrel_version();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_loader_new(out IntPtr loader);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_loader_free(IntPtr loader);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_loader_add_pack(IntPtr loader, [MarshalAs(Utf8)] string pack);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_loader_embed_pack(IntPtr loader, NativeFile* files, nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_loader_set(IntPtr loader, [MarshalAs(Utf8)] string path, [MarshalAs(Utf8)] string value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_loader_load(IntPtr loader, [MarshalAs(Utf8)] string scenario, out IntPtr content);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_content_free(IntPtr content);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_content_warnings(IntPtr content, out IntPtr data);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_content_definition(IntPtr content, [MarshalAs(Utf8)] string kind, [MarshalAs(Utf8)] string name, out IntPtr data);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_watcher_new(IntPtr loader, [MarshalAs(Utf8)] string scenario, IntPtr content, out IntPtr watcher);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_watcher_free(IntPtr watcher);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_watcher_poll(IntPtr watcher, out IntPtr content);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_new(IntPtr content, ulong* seed, uint ticks, out IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_free(IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_step(IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_state(IntPtr match, out State state);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_events(IntPtr match, [MarshalAs(Utf8)] string? team, out IntPtr data);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_subscribe(IntPtr match, IntPtr[] kinds, nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_view(IntPtr match, [MarshalAs(Utf8)] string? team, out IntPtr data);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_stat(IntPtr match, [MarshalAs(Utf8)] string? team, [MarshalAs(Utf8)] string stat, double* buffer, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_hash(IntPtr match, byte* buffer, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_content(IntPtr match, out IntPtr content);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_reload(IntPtr match, IntPtr content);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_order(IntPtr match, [MarshalAs(Utf8)] string order);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_order_batch(IntPtr match, Order* orders, nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_take_over(IntPtr match, [MarshalAs(Utf8)] string team, [MarshalAs(UnmanagedType.U1)] bool taken);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_end_turn(IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_unit_index(IntPtr match, [MarshalAs(Utf8)] string name, out uint index);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_unit_name(IntPtr match, uint index, byte* buffer, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_frame(IntPtr match, [MarshalAs(Utf8)] string? team, out IntPtr frame);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_frame_free(IntPtr frame);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_data_free(IntPtr data);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_data_count(IntPtr data, [MarshalAs(Utf8)] string path, out nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_data_number(IntPtr data, [MarshalAs(Utf8)] string path, out double number);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_data_text(IntPtr data, [MarshalAs(Utf8)] string path, byte* buffer, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_snapshot(IntPtr match, byte* buffer, nuint capacity, out nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_restore(IntPtr content, byte[] snapshot, nuint count, out IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_save(IntPtr match, [MarshalAs(Utf8)] string path);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_record(IntPtr match, [MarshalAs(Utf8)] string path);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_match_stop_recording(IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_open([MarshalAs(Utf8)] string path, out IntPtr replay);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_free(IntPtr replay);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_ticks(IntPtr replay, out uint first, out uint last);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_frame(IntPtr replay, uint tick, [MarshalAs(Utf8)] string? team, out IntPtr frame);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_events(IntPtr replay, uint tick, [MarshalAs(Utf8)] string? team, out IntPtr data);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_resume(IntPtr replay, uint tick, out IntPtr match);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status quarrel_replay_verify(IntPtr replay);
    }
}
