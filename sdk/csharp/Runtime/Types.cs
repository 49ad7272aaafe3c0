using System;
using System.Numerics;

namespace Tumble
{
    /// <summary>Axes are right-handed, with Y up and -Z ahead. It is laid out as the library's.</summary>
    public struct Pose
    {
        public Vector3 Position;
        public Quaternion Orientation;

        public Pose(Vector3 position, Quaternion orientation)
        {
            Position = position;
            Orientation = orientation;
        }

        public override string ToString() => $"{Position} {Orientation}";
    }

    /// <summary>For an engine whose +Z is ahead, such as Unity. Each mirrors Z, and so is its own inverse.</summary>
    public static class LeftHanded
    {
        public static Vector3 Flip(Vector3 v) => new Vector3(v.X, v.Y, -v.Z);
        public static Quaternion Flip(Quaternion q) => new Quaternion(-q.X, -q.Y, q.Z, q.W);
        public static Pose Flip(Pose pose) => new Pose(Flip(pose.Position), Flip(pose.Orientation));
    }

    public struct Color
    {
        /// <summary>0xRRGGBB.</summary>
        public readonly int Hex;

        public Color(int hex) { Hex = hex; }
        public override string ToString() => $"#{Hex:x6}";
    }

    public sealed class Options
    {
        public string Name, Token, GuestSecret;
        public bool Spectator;
        /// <summary>The player's own things answer inputs at once.</summary>
        public bool Predict = true;
        /// <summary>It joins the server that a script sends it to.</summary>
        public bool Follow = true;
        /// <summary>Of a silent server; zero for the library's defaults.</summary>
        public TimeSpan Timeout;
    }

    public enum State { Connecting = Native.CONNECTING, Joining = Native.JOINING, Joined = Native.JOINED, Closed = Native.CLOSED }

    public enum CloseReason
    {
        NoMemory = Native.CLOSE_NO_MEMORY,
        Unusable = Native.CLOSE_UNUSABLE, Lost = Native.CLOSE_LOST, Version = Native.CLOSE_VERSION,
        Full = Native.CLOSE_FULL, Shutdown = Native.CLOSE_SHUTDOWN, Malformed = Native.CLOSE_MALFORMED,
        TooSlow = Native.CLOSE_TOO_SLOW, NoHello = Native.CLOSE_NO_HELLO, AddressLimit = Native.CLOSE_ADDRESS_LIMIT,
        Flood = Native.CLOSE_FLOOD, Kicked = Native.CLOSE_KICKED, Token = Native.CLOSE_TOKEN,
        Replaced = Native.CLOSE_REPLACED, TooLarge = Native.CLOSE_TOO_LARGE, Banned = Native.CLOSE_BANNED,
        Refused = Native.CLOSE_REFUSED, Data = Native.CLOSE_DATA, Transferred = Native.CLOSE_TRANSFERRED,
    }

    /// <summary>Times are in seconds. tumble_client.h says what each is.</summary>
    public enum Stat
    {
        BytesReceived = Native.STAT_BYTES_RECEIVED, BytesSent = Native.STAT_BYTES_SENT, Snapshots = Native.STAT_SNAPSHOTS,
        Packets = Native.STAT_PACKETS, PacketsMissed = Native.STAT_PACKETS_MISSED, RoundTrip = Native.STAT_ROUND_TRIP,
        Silence = Native.STAT_SILENCE, Buffer = Native.STAT_BUFFER, JoinProgress = Native.STAT_JOIN_PROGRESS,
        Instances = Native.STAT_INSTANCES, Corrections = Native.STAT_CORRECTIONS,
        LargestCorrection = Native.STAT_LARGEST_CORRECTION, InputDelay = Native.STAT_INPUT_DELAY,
    }

    public enum Output { Print = Native.EVENT_PRINT, Warning = Native.EVENT_WARNING, Error = Native.EVENT_ERROR }

    [Flags]
    public enum Buttons { None = 0, Jump = Native.JUMP, Sprint = Native.SPRINT, Sneak = Native.SNEAK }

    public struct Input
    {
        /// <summary>Along the world's X and Z.</summary>
        public Vector2 Move;
        public Vector3 Look;
        public Buttons Buttons;
        public float Throttle, Steer;
    }

    public struct OwnCharacter
    {
        public Pose Pose;
        public Vector3 Velocity;
        public bool Grounded, Predicted;
        public string State;
    }

    public struct Hit
    {
        public Instance Instance;
        public float Distance;
        public Vector3 Position, Normal;
        public string Limb, Material;
    }

    public struct Limb
    {
        public string Name, Shape;
        public Pose Pose;
        public Vector3 Size;
        public Color Color;
    }

    public struct Track
    {
        public string Name;
        public float Time, Weight;
        public int Priority;
    }

    public sealed class ClosedException : Exception
    {
        public readonly CloseReason Reason;

        public ClosedException(CloseReason reason, string text) : base(text) { Reason = reason; }
    }

    /// <summary>The script refused or failed, or no answer came.</summary>
    public sealed class CallException : Exception
    {
        public CallException(string why) : base(why) { }
    }
}
