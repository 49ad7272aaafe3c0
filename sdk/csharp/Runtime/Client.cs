using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading.Tasks;

namespace Tumble
{
    /// <summary>
    /// Joins a Tumble server and keeps a copy of its world. Nothing happens but in Poll, so use it from one thread: events
    /// fire there, and tasks end there.
    /// </summary>
    public sealed unsafe partial class Client : IDisposable
    {
        readonly Dictionary<ulong, TaskCompletionSource<object[]>> calls = new Dictionary<ulong, TaskCompletionSource<object[]>>();
        readonly TaskCompletionSource<bool> joined = new TaskCompletionSource<bool>();
        readonly bool follows;

        internal readonly Text Text = new Text();
        internal ClientHandle Handle { get; private set; }
        /// <summary>Counts transfers.</summary>
        internal int Copy { get; private set; }

        public event Action<State> StateChanged;
        public event Action<ClosedException> Closed;
        public event Action<Instance> Added, Removed, ParentChanged, Teleported, Launched;
        /// <summary>What a shared module made ahead of the server, and the server's copy that takes its place.</summary>
        public event Action<Instance, Instance> Merged;
        /// <summary>An attribute's name is null if any of them may have changed.</summary>
        public event Action<Instance, string> PropertyChanged, AttributeChanged;
        /// <summary>A script sent this through a RemoteEvent.</summary>
        public event Action<Instance, object[]> Received;
        public event Action<string> MeshArrived;
        /// <summary>Of a LocalScript.</summary>
        public event Action<Output, string> Said;

        /// <summary>It begins to connect to HOST:PORT at once.</summary>
        public Client(string address, Options options = null)
        {
            options = options ?? new Options();
            follows = options.Follow;
            fixed (byte* to = Text.Encode(address), name = Text.Encode(options.Name))
            fixed (byte* token = Text.Encode(options.Token?.Trim()), secret = Text.Encode(options.GuestSecret))
            {
                var raw = new TumbleOptions
                {
                    size = (uint)sizeof(TumbleOptions), role = options.Spectator ? Native.SPECTATOR : Native.PLAYER,
                    name = name, token = token, guest_secret = secret, timeout_ms = (uint)options.Timeout.TotalMilliseconds,
                };
                Handle = Native.tumble_connect(to, &raw);
            }
            if (options.Predict && !options.Spectator) Native.tumble_predict(Handle);
        }

        /// <summary>Keep it: whoever has it is that guest.</summary>
        public static string NewGuestSecret()
        {
            byte* secret = stackalloc byte[33];
            Native.tumble_new_guest_secret(secret, 33);
            return Text.Decode(secret);
        }

        public State State => Handle.IsClosed ? State.Closed : (State)Native.tumble_state(Handle);
        /// <summary>Null until it has closed.</summary>
        public ClosedException Error { get; private set; }
        /// <summary>It ends once the whole world has come, or with a ClosedException.</summary>
        public Task JoinAsync() => joined.Task;
        public double Measure(Stat stat) => Native.tumble_stat(Handle, (int)stat);

        /// <summary>Leaves, and frees the copy of the world.</summary>
        public void Dispose()
        {
            Handle.Dispose();
            Error = Error ?? new ClosedException(CloseReason.Lost, "the client was disposed of");
            joined.TrySetCanceled();
            FailCalls();
        }

        /// <summary>For a program without frames: sleeps until there may be something to poll.</summary>
        public void Wait(int milliseconds) => Native.tumble_wait(Handle, (uint)Math.Max(0, milliseconds));

        /// <summary>For a program without frames: polls until the task has ended, and gives its result.</summary>
        public T Wait<T>(Task<T> task)
        {
            Wait((Task)task);
            return task.Result;
        }

        public void Wait(Task task)
        {
            for (; !task.IsCompleted; Poll()) Wait(16);
            task.GetAwaiter().GetResult();
        }

        /// <summary>Once a frame. It never blocks.</summary>
        public void Poll()
        {
            double now = (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;
            TumbleEvent raw;
            while (!Handle.IsClosed && Native.tumble_poll(Handle, now, &raw) != 0) Dispatch(&raw);
            if (Error == null && State == State.Closed) EndConnection();
        }

        internal Task<object[]> Expect(uint number)
        {
            var answer = new TaskCompletionSource<object[]>();
            if (number == 0) answer.SetException(new CallException(
                "a call takes a joined player, a RemoteFunction, and at most 4,096 bytes of finite values that a message can hold"));
            else calls[number] = answer;
            return answer.Task;
        }

        void Dispatch(TumbleEvent* raw)
        {
            var instance = new Instance(this, raw->instance);
            switch (raw->kind)
            {
                case Native.EVENT_STATE:
                    StateChanged?.Invoke(State);
                    if (State == State.Joined) joined.TrySetResult(true);
                    break;
                case Native.EVENT_ADDED: Added?.Invoke(instance); break;
                case Native.EVENT_REMOVED: Removed?.Invoke(instance); break;
                case Native.EVENT_PARENT: ParentChanged?.Invoke(instance); break;
                case Native.EVENT_TELEPORTED: Teleported?.Invoke(instance); break;
                case Native.EVENT_LAUNCHED: Launched?.Invoke(instance); break;
                case Native.EVENT_MERGED: Merged?.Invoke(instance, new Instance(this, raw->other)); break;
                case Native.EVENT_PROPERTY: PropertyChanged?.Invoke(instance, Text.DecodeName(raw->name)); break;
                case Native.EVENT_ATTRIBUTE: AttributeChanged?.Invoke(instance, Text.DecodeName(raw->name)); break;
                case Native.EVENT_REMOTE: Received?.Invoke(instance, Message.Read(this)); break;
                case Native.EVENT_MESH: MeshArrived?.Invoke(Text.Decode(raw->name)); break;
                case Native.EVENT_PRINT:
                case Native.EVENT_WARNING:
                case Native.EVENT_ERROR: Said?.Invoke((Output)raw->kind, Text.Decode(raw->name)); break;
                case Native.EVENT_ANSWER: TakeCall(raw->other)?.SetResult(Message.Read(this)); break;
                case Native.EVENT_CALL_FAILED: TakeCall(raw->other)?.SetException(new CallException(Text.Decode(raw->name))); break;
            }
        }

        TaskCompletionSource<object[]> TakeCall(ulong number)
        {
            calls.TryGetValue(number, out TaskCompletionSource<object[]> answer);
            calls.Remove(number);
            return answer;
        }

        void FailCalls()
        {
            foreach (ulong number in new List<ulong>(calls.Keys)) TakeCall(number)?.SetException(new CallException("the connection was closed"));
        }

        void EndConnection()
        {
            ClientHandle next = follows ? Native.tumble_follow(Handle) : new ClientHandle();
            if (next.IsInvalid)
            {
                Error = new ClosedException((CloseReason)Native.tumble_close_reason(Handle), Text.Decode(Native.tumble_close_text(Handle)));
                FailCalls();
                joined.TrySetException(Error);
                Closed?.Invoke(Error);
                return;
            }
            Handle.Dispose();
            Handle = next;
            Copy++;
            FailCalls();
            StateChanged?.Invoke(State);
        }
    }
}
