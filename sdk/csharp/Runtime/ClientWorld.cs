using System;
using System.Numerics;

namespace Tumble
{
    // Reading the world, and steering the player. Nothing here allocates once its names have been seen.
    public sealed unsafe partial class Client
    {
        ulong[] ids = new ulong[0];
        Instance[] instances = new Instance[0];
        Pose[] poses = new Pose[0];

        public Instance Workspace => new Instance(this, Native.tumble_workspace(Handle));
        public Instance Storage => new Instance(this, Native.tumble_storage(Handle));
        /// <summary>The parent of each Player.</summary>
        public Instance Players => new Instance(this, Native.tumble_players(Handle));
        public Instance Player => new Instance(this, Native.tumble_player(Handle));
        public Instance Character => new Instance(this, Native.tumble_character(Handle));
        public ulong Tick => Native.tumble_tick(Handle);
        public double ServerTime => Native.tumble_server_time(Handle);
        public double RenderTime => Native.tumble_render_time(Handle);

        /// <summary>
        /// Where to draw each part and character. Both spans last until the next call. With <paramref name="onlyMoving"/>,
        /// anchored parts that have never moved are left out.
        /// </summary>
        public ReadOnlySpan<Pose> GetPoses(out ReadOnlySpan<Instance> of, bool onlyMoving = false)
        {
            int count;
            while ((count = FillPoses(onlyMoving ? Native.POSES_MOVING : Native.POSES_ALL)) > ids.Length)
            {
                ids = new ulong[2 * count];
                instances = new Instance[2 * count];
                poses = new Pose[2 * count];
            }
            for (int i = 0; i < count; i++) instances[i] = new Instance(this, ids[i]);
            of = new ReadOnlySpan<Instance>(instances, 0, count);
            return new ReadOnlySpan<Pose>(poses, 0, count);
        }

        int FillPoses(int which)
        {
            fixed (ulong* parts = ids)
            fixed (Pose* first = poses)
                return (int)Native.tumble_poses(Handle, which, parts, (TumblePose*)first, (uint)ids.Length);
        }

        /// <summary>It holds until the next.</summary>
        public void SetInput(Input input)
        {
            var raw = new TumbleInput { size = (uint)sizeof(TumbleInput), buttons = (uint)input.Buttons, throttle = input.Throttle, steer = input.Steer };
            *(Vector2*)raw.move = input.Move;
            *(Vector3*)raw.look = input.Look;
            Native.tumble_set_input(Handle, &raw);
        }

        /// <summary>1 for a button, -1 to 1 for an axis, and 0 to let go.</summary>
        public bool SetAction(string name, float value)
        {
            fixed (byte* text = Text.EncodeName(name)) return Native.tumble_set_action(Handle, text, value) != 0;
        }

        /// <summary>A key of docs/guides/input.md, such as "e".</summary>
        public bool SetKey(string key, float value)
        {
            fixed (byte* text = Text.EncodeName(key)) return Native.tumble_set_key(Handle, text, value) != 0;
        }

        public void SetTyping(bool typing) => Native.tumble_set_typing(Handle, typing ? 1 : 0);

        /// <summary>Once a frame. It looks along its -Z, and the field of view is in degrees from bottom to top.</summary>
        public void SetCamera(Pose pose, float fieldOfView, int width, int height)
        {
            var raw = new TumbleCamera { size = (uint)sizeof(TumbleCamera), pose = *(TumblePose*)&pose, field_of_view = fieldOfView, width = (uint)width, height = (uint)height };
            Native.tumble_set_camera(Handle, &raw);
        }

        /// <summary>False unless a LocalScript has taken the camera.</summary>
        public bool TryGetScriptedCamera(out Pose pose, out float fieldOfView)
        {
            var raw = new TumbleCamera { size = (uint)sizeof(TumbleCamera) };
            bool taken = Native.tumble_scripted_camera(Handle, &raw) != 0;
            pose = *(Pose*)&raw.pose;
            fieldOfView = raw.field_of_view;
            return taken;
        }

        public bool TryGetOwnCharacter(out OwnCharacter own)
        {
            var raw = new TumbleCharacter { size = (uint)sizeof(TumbleCharacter) };
            bool found = Native.tumble_own_character(Handle, &raw) != 0;
            own = new OwnCharacter
            {
                Pose = *(Pose*)&raw.pose, Velocity = *(Vector3*)raw.velocity, Grounded = raw.grounded != 0,
                Predicted = raw.predicted != 0, State = Text.DecodeName(raw.state),
            };
            return found;
        }

        /// <summary>Against the world as it is drawn. The direction's length is the reach.</summary>
        public bool Raycast(Vector3 origin, Vector3 direction, out Hit hit)
        {
            var raw = new TumbleHit { size = (uint)sizeof(TumbleHit) };
            bool found = Native.tumble_raycast(Handle, (float*)&origin, (float*)&direction, &raw) != 0;
            hit = new Hit
            {
                Instance = new Instance(this, raw.instance), Distance = raw.distance, Position = *(Vector3*)raw.position,
                Normal = *(Vector3*)raw.normal, Limb = Text.DecodeName(raw.limb), Material = Text.DecodeName(raw.material),
            };
            return found;
        }
    }
}
