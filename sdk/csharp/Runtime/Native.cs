// Generated from tumble_client.h by tools/client_bindings.py.
#pragma warning disable 649, 8981
using System.Runtime.InteropServices;

namespace Tumble
{
    internal unsafe struct TumbleOptions
    {
        public uint size;
        public int role;
        public byte* name;
        public uint timeout_ms;
        public uint ping_ms;
        public byte* token;
        public byte* guest_secret;
    }

    internal unsafe struct TumbleEvent
    {
        public int kind;
        public ulong instance;
        public ulong tick;
        public byte* name;
        public ulong other;
        public ulong reserved;
    }

    internal unsafe struct TumbleValue
    {
        public int type;
        public uint count;
        public long integer;
        public double number;
        public ulong instance;
        public byte* text;
        public float* numbers;
        public byte** texts;
        public fixed float floats[7];
        public uint reserved;
    }

    internal unsafe struct TumblePose
    {
        public fixed float position[3];
        public fixed float orientation[4];
    }

    internal unsafe struct TumbleDestination
    {
        public uint size;
        public uint reserved;
        public byte* address;
        public byte* web_address;
        public byte* token;
    }

    internal unsafe struct TumbleInput
    {
        public uint size;
        public fixed float move[2];
        public fixed float look[3];
        public uint buttons;
        public float throttle;
        public float steer;
    }

    internal unsafe struct TumbleCharacter
    {
        public uint size;
        public int predicted;
        public TumblePose pose;
        public fixed float velocity[3];
        public int grounded;
        public byte* state;
    }

    internal unsafe struct TumbleCorrection
    {
        public uint size;
        public float distance;
        public ulong tick;
        public ulong instance;
        public byte* cause;
        public ulong other;
        public fixed float position[3];
        public uint reserved;
    }

    internal unsafe struct TumbleAction
    {
        public ulong instance;
        public byte* name;
        public byte* label;
        public byte* keys;
        public float value;
        public uint reserved;
    }

    internal unsafe struct TumbleCamera
    {
        public uint size;
        public TumblePose pose;
        public float field_of_view;
        public uint width;
        public uint height;
    }

    internal unsafe struct TumbleHit
    {
        public uint size;
        public float distance;
        public ulong instance;
        public fixed float position[3];
        public fixed float normal[3];
        public byte* limb;
        public byte* material;
    }

    internal unsafe struct TumbleQuery
    {
        public uint size;
        public uint flags;
        public TumblePose pose;
        public fixed float box[3];
        public float radius;
        public float margin;
        public uint collision_mask;
        public uint ignore_count;
        public uint include_count;
        public ulong* ignore;
        public ulong* include;
        public byte* collision_group;
    }

    internal unsafe struct TumbleMesh
    {
        public uint size;
        public uint point_count;
        public uint triangle_count;
        public uint object_count;
        public float* points;
        public uint* corners;
        public uint* object_starts;
    }

    internal unsafe struct TumbleLimb
    {
        public ulong part;
        public byte* name;
        public byte* shape;
        public TumblePose pose;
        public fixed float size[3];
        public uint color;
        public uint reserved;
    }

    internal unsafe struct TumbleTrack
    {
        public ulong animation;
        public byte* name;
        public float time;
        public float weight;
        public int priority;
        public uint reserved;
    }

    internal static unsafe class Native
    {
        public const int PLAYER = 0;
        public const int SPECTATOR = 1;
        public const int CONNECTING = 0;
        public const int JOINING = 1;
        public const int JOINED = 2;
        public const int CLOSED = 3;
        public const int CLOSE_NO_MEMORY = -2;
        public const int CLOSE_UNUSABLE = -1;
        public const int CLOSE_LOST = 0;
        public const int CLOSE_VERSION = 1;
        public const int CLOSE_FULL = 2;
        public const int CLOSE_SHUTDOWN = 3;
        public const int CLOSE_MALFORMED = 4;
        public const int CLOSE_TOO_SLOW = 5;
        public const int CLOSE_NO_HELLO = 6;
        public const int CLOSE_ADDRESS_LIMIT = 7;
        public const int CLOSE_FLOOD = 8;
        public const int CLOSE_KICKED = 9;
        public const int CLOSE_TOKEN = 10;
        public const int CLOSE_REPLACED = 11;
        public const int CLOSE_TOO_LARGE = 12;
        public const int CLOSE_BANNED = 13;
        public const int CLOSE_REFUSED = 14;
        public const int CLOSE_DATA = 15;
        public const int CLOSE_TRANSFERRED = 16;
        public const int EVENT_STATE = 1;
        public const int EVENT_SNAPSHOT = 2;
        public const int EVENT_ADDED = 3;
        public const int EVENT_REMOVED = 4;
        public const int EVENT_PARENT = 5;
        public const int EVENT_PROPERTY = 6;
        public const int EVENT_ATTRIBUTE = 7;
        public const int EVENT_PLACED = 8;
        public const int EVENT_REMOTE = 9;
        public const int EVENT_MESH = 10;
        public const int EVENT_TELEPORTED = 11;
        public const int EVENT_LAUNCHED = 12;
        public const int EVENT_MERGED = 13;
        public const int EVENT_PRINT = 14;
        public const int EVENT_WARNING = 15;
        public const int EVENT_ERROR = 16;
        public const int EVENT_ANSWER = 17;
        public const int EVENT_CALL_FAILED = 18;
        public const int NIL = 0;
        public const int BOOL = 1;
        public const int INTEGER = 2;
        public const int NUMBER = 3;
        public const int STRING = 4;
        public const int VECTOR = 5;
        public const int QUATERNION = 6;
        public const int POSE = 7;
        public const int COLOR = 8;
        public const int REFERENCE = 9;
        public const int NUMBERS = 10;
        public const int STRINGS = 11;
        public const int LIST = 12;
        public const int MAP = 13;
        public const int STAT_BYTES_RECEIVED = 0;
        public const int STAT_BYTES_SENT = 1;
        public const int STAT_SNAPSHOTS = 2;
        public const int STAT_PACKETS = 3;
        public const int STAT_PACKETS_MISSED = 4;
        public const int STAT_ROUND_TRIP = 5;
        public const int STAT_SILENCE = 6;
        public const int STAT_BUFFER = 7;
        public const int STAT_JOIN_PROGRESS = 8;
        public const int STAT_INSTANCES = 9;
        public const int STAT_CORRECTIONS = 10;
        public const int STAT_LARGEST_CORRECTION = 11;
        public const int STAT_INPUT_DELAY = 12;
        public const int STAT_CHECKS = 13;
        public const int STAT_CHECKS_FAILED = 14;
        public const int POSES_ALL = 0;
        public const int POSES_MOVING = 1;
        public const int JUMP = 1;
        public const int SPRINT = 2;
        public const int SNEAK = 4;
        public const int QUERY_CHARACTERS = 1;
        public const int QUERY_NON_COLLIDING = 2;
        public const int QUERY_IGNORE_WATER = 4;
        public const int QUERY_OWN_CHARACTER = 8;
        public const int QUERY_STILL = 16;
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_version();
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ClientHandle tumble_connect(byte* a0, TumbleOptions* a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_new_guest_secret(byte* a0, uint a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_destroy(System.IntPtr a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_poll(ClientHandle a0, double a1, TumbleEvent* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_wait(ClientHandle a0, uint a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_state(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_close_reason(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_close_text(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ClientHandle tumble_follow(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_destination(ClientHandle a0, TumbleDestination* a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_set_focus(ClientHandle a0, float a1, float a2, float a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_set_checking(ClientHandle a0, int a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern double tumble_stat(ClientHandle a0, int a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_tick(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_ticks_per_second(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern double tumble_server_time(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern double tumble_render_time(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_workspace(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_storage(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_players(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_player(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_next(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_parent(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_first_child(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_next_sibling(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_find(ClientHandle a0, ulong a1, byte* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_path(ClientHandle a0, ulong a1, byte* a2, uint a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_name(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_class(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_is_a(ClientHandle a0, ulong a1, byte* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_property(ClientHandle a0, ulong a1, byte* a2, TumbleValue* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_attribute(ClientHandle a0, ulong a1, byte* a2, TumbleValue* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_property_name(ClientHandle a0, ulong a1, uint a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_attribute_name(ClientHandle a0, ulong a1, uint a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_pose(ClientHandle a0, ulong a1, TumblePose* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_poses(ClientHandle a0, int a1, ulong* a2, TumblePose* a3, uint a4);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_pose_at(ClientHandle a0, ulong a1, double a2, TumblePose* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_latest_pose(ClientHandle a0, ulong a1, TumblePose* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_is_resting(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_set_input(ClientHandle a0, TumbleInput* a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_set_action(ClientHandle a0, byte* a1, float a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_character(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_own_character(ClientHandle a0, TumbleCharacter* a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_set_key(ClientHandle a0, byte* a1, float a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_set_typing(ClientHandle a0, int a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_actions(ClientHandle a0, TumbleAction* a1, uint a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_set_camera(ClientHandle a0, TumbleCamera* a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_scripted_camera(ClientHandle a0, TumbleCamera* a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern ulong tumble_add_part(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_remove_part(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_set_property(ClientHandle a0, ulong a1, byte* a2, TumbleValue* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_set_attribute(ClientHandle a0, ulong a1, byte* a2, TumbleValue* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_set_pose(ClientHandle a0, ulong a1, TumblePose* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern void tumble_predict(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_is_predicted(ClientHandle a0, ulong a1);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_correction(ClientHandle a0, uint a1, TumbleCorrection* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern byte* tumble_script_error(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_raycast(ClientHandle a0, float* a1, float* a2, TumbleHit* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_cast(ClientHandle a0, TumbleQuery* a1, float* a2, TumbleHit* a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_overlap(ClientHandle a0, TumbleQuery* a1, ulong* a2, uint a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_mesh(ClientHandle a0, ulong a1, TumbleMesh* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_add_mesh(ClientHandle a0, byte* a1, TumbleMesh* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_limbs(ClientHandle a0, ulong a1, TumbleLimb* a2, uint a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_tracks(ClientHandle a0, ulong a1, TumbleTrack* a2, uint a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_remote_count(ClientHandle a0);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_remote_value(ClientHandle a0, uint a1, TumbleValue* a2);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern int tumble_send(ClientHandle a0, ulong a1, TumbleValue* a2, uint a3);
        [DllImport("tumble-client", CallingConvention = CallingConvention.Cdecl)]
        public static extern uint tumble_call(ClientHandle a0, ulong a1, TumbleValue* a2, uint a3);
    }
}
