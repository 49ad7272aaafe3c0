using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading.Tasks;

namespace Tumble
{
    /// <summary>Names one thing in a client's copy of the world. One that is gone has no name and no values.</summary>
    public readonly unsafe struct Instance : IEquatable<Instance>
    {
        readonly Client client;
        readonly int copy;
        readonly ulong id;

        internal Instance(Client owner, ulong number)
        {
            client = owner;
            copy = owner?.Copy ?? 0;
            id = number;
        }

        /// <summary>0 for none. After a transfer the number would name something of another server.</summary>
        public ulong Id => client != null && copy == client.Copy ? id : 0;
        ClientHandle Handle => client?.Handle ?? throw new InvalidOperationException("this Instance has no client");

        public bool Exists => Id != 0 && !Handle.IsClosed && Native.tumble_class(Handle, Id) != null;
        public string Name => client?.Text.DecodeName(Native.tumble_name(Handle, Id));
        public string Class => client?.Text.DecodeName(Native.tumble_class(Handle, Id));
        public Instance Parent => new Instance(client, Native.tumble_parent(Handle, Id));
        /// <summary>These two go through the children, in no particular order, without allocating.</summary>
        public Instance FirstChild => new Instance(client, Native.tumble_first_child(Handle, Id));
        public Instance NextSibling => new Instance(client, Native.tumble_next_sibling(Handle, Id));
        public bool IsPredicted => Native.tumble_is_predicted(Handle, Id) != 0;
        public bool IsResting => Native.tumble_is_resting(Handle, Id) != 0;

        public IEnumerable<Instance> Children
        {
            get
            {
                var all = new List<Instance>();
                for (Instance child = FirstChild; child.Id != 0; child = child.NextSibling) all.Add(child);
                return all;
            }
        }

        /// <summary>Of a part or character: predicted, or else interpolated.</summary>
        public Pose Pose
        {
            get
            {
                var pose = new Pose(Vector3.Zero, Quaternion.Identity);
                Native.tumble_pose(Handle, Id, (TumblePose*)&pose);
                return pose;
            }
        }

        /// <summary>Follows a path such as "Mill/Crate#2".</summary>
        public Instance Find(string path)
        {
            fixed (byte* text = client.Text.EncodeName(path)) return new Instance(client, Native.tumble_find(Handle, Id, text));
        }

        public bool IsA(string className)
        {
            fixed (byte* text = client.Text.EncodeName(className)) return Native.tumble_is_a(Handle, Id, text) != 0;
        }

        public Value Property(string name)
        {
            var raw = new TumbleValue();
            fixed (byte* text = client.Text.EncodeName(name)) Native.tumble_property(Handle, Id, text, &raw);
            return new Value(client, raw);
        }

        public Value Attribute(string name)
        {
            var raw = new TumbleValue();
            fixed (byte* text = client.Text.EncodeName(name)) Native.tumble_attribute(Handle, Id, text, &raw);
            return new Value(client, raw);
        }

        /// <summary>Of a rigged character. Returns how many there are, which may be more than fit.</summary>
        public int GetLimbs(Span<Limb> limbs)
        {
            uint count = Native.tumble_limbs(Handle, Id, null, 0);
            TumbleLimb* raw = stackalloc TumbleLimb[(int)count + 1];
            Native.tumble_limbs(Handle, Id, raw, count);
            for (int i = 0; i < count && i < limbs.Length; i++)
                limbs[i] = new Limb
                {
                    Name = client.Text.DecodeName(raw[i].name), Shape = client.Text.DecodeName(raw[i].shape),
                    Pose = *(Pose*)&raw[i].pose, Size = *(Vector3*)raw[i].size, Color = new Color((int)raw[i].color),
                };
            return (int)count;
        }

        /// <summary>The same for what plays on it, by rising priority.</summary>
        public int GetTracks(Span<Track> tracks)
        {
            uint count = Native.tumble_tracks(Handle, Id, null, 0);
            TumbleTrack* raw = stackalloc TumbleTrack[(int)count + 1];
            Native.tumble_tracks(Handle, Id, raw, count);
            for (int i = 0; i < count && i < tracks.Length; i++)
                tracks[i] = new Track { Name = client.Text.DecodeName(raw[i].name), Time = raw[i].time, Weight = raw[i].weight, Priority = raw[i].priority };
            return (int)count;
        }

        /// <summary>What a MeshPart collides as. If that is not here yet, this asks for it, and MeshArrived follows.</summary>
        public bool TryGetMesh(out Vector3[] points, out int[] corners)
        {
            var raw = new TumbleMesh { size = (uint)sizeof(TumbleMesh) };
            bool found = Native.tumble_mesh(Handle, Id, &raw) != 0;
            points = new ReadOnlySpan<Vector3>(raw.points, (int)raw.point_count).ToArray();
            corners = new ReadOnlySpan<int>(raw.corners, 3 * (int)raw.triangle_count).ToArray();
            return found;
        }

        /// <summary>Moves this client's copy of what the player owns, or a character whose movement is "client".</summary>
        public bool SetPose(Pose pose) => Native.tumble_set_pose(Handle, Id, (TumblePose*)&pose) != 0;

        /// <summary>Through a RemoteEvent. False if it cannot be sent, as by a spectator or beyond 4,096 bytes.</summary>
        public bool Send(params object[] values) => Post(values, false) != 0;

        /// <summary>Calls a RemoteFunction. It ends within a Poll, with the handler's results or a CallException.</summary>
        public Task<object[]> CallAsync(params object[] values) => client.Expect(Post(values, true));

        uint Post(object[] values, bool calls)
        {
            using (var message = new Message())
            {
                TumbleValue[] flat = message.Write(values);
                fixed (TumbleValue* first = flat)
                    return calls ? Native.tumble_call(Handle, Id, first, (uint)flat.Length) : (uint)Native.tumble_send(Handle, Id, first, (uint)flat.Length);
            }
        }

        public bool Equals(Instance other) => client == other.client && copy == other.copy && id == other.id;
        public override bool Equals(object other) => other is Instance && Equals((Instance)other);
        public override int GetHashCode() => id.GetHashCode();
        public static bool operator ==(Instance a, Instance b) => a.Equals(b);
        public static bool operator !=(Instance a, Instance b) => !a.Equals(b);
        public override string ToString() => Exists ? $"{Class} {Name}" : "none";
    }
}
