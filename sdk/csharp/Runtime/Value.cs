using System;
using System.Collections;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Text;

namespace Tumble
{
    /// <summary>A property or attribute. Reading one that is no string or list allocates nothing.</summary>
    public unsafe struct Value
    {
        readonly Client client;
        readonly object copied;
        TumbleValue raw;

        internal Value(Client owner, TumbleValue given)
        {
            client = owner;
            raw = given;
            copied = null;
            if (given.type == Native.STRING) copied = TextOrBytes(new ReadOnlySpan<byte>(given.text, (int)given.count).ToArray());
            if (given.type == Native.NUMBERS) copied = new ReadOnlySpan<float>(given.numbers, (int)given.count).ToArray();
            if (given.type != Native.STRINGS) return;
            var texts = new string[given.count];
            for (int i = 0; i < texts.Length; i++) texts[i] = Text.Decode(given.texts[i]);
            copied = texts;
        }

        static readonly Encoding Strict = new UTF8Encoding(false, true);

        static object TextOrBytes(byte[] bytes)
        {
            try { return Strict.GetString(bytes); }
            catch (DecoderFallbackException) { return bytes; }
        }

        public override string ToString() => Boxed?.ToString() ?? "nil";
        public bool IsNil => raw.type == Native.NIL;
        public bool Bool => raw.integer != 0;
        public long Integer => raw.type == Native.NUMBER ? (long)raw.number : raw.integer;
        public double Number => raw.number;
        public string String => copied as string;
        public float[] Numbers => copied as float[];
        public string[] Strings => copied as string[];
        public Color Color => new Color((int)raw.integer);
        public Instance Instance => new Instance(client, raw.instance);
        public Vector3 Vector => Pose.Position;

        public Pose Pose
        {
            get
            {
                TumbleValue copy = raw;
                return *(Pose*)copy.floats;
            }
        }

        /// <summary>Null, a bool, long, double, string, Vector3, Quaternion, Pose, Color, Instance or array. A string that is not UTF-8 is a byte[].</summary>
        public object Boxed
        {
            get
            {
                switch (raw.type)
                {
                    case Native.BOOL: return Bool;
                    case Native.INTEGER: return Integer;
                    case Native.NUMBER: return Number;
                    case Native.VECTOR: return Vector;
                    case Native.QUATERNION: return new Quaternion(Vector, Pose.Orientation.X);
                    case Native.POSE: return Pose;
                    case Native.COLOR: return Color;
                    case Native.REFERENCE: return Instance;
                    default: return copied;
                }
            }
        }
    }

    /// <summary>Values on their way to the library. It holds their strings in place until it is disposed of.</summary>
    internal sealed unsafe class Message : IDisposable
    {
        const int MaxDepth = 64;

        readonly List<TumbleValue> values = new List<TumbleValue>();
        readonly List<GCHandle> pins = new List<GCHandle>();

        public TumbleValue[] Write(object[] given)
        {
            // C# passes a string[] as the arguments themselves, where it would pass an int[] as one.
            if (given == null || given.GetType() != typeof(object[])) given = new object[] { given };
            foreach (object value in given) Add(value, 0);
            return values.ToArray();
        }

        public void Dispose() => pins.ForEach(pin => pin.Free());

        void Add(object value, int depth)
        {
            if (depth > MaxDepth) throw new ArgumentException("the value nests too deep, or holds itself");
            if (value is IDictionary map)
            {
                values.Add(new TumbleValue { type = Native.MAP, count = (uint)map.Count });
                foreach (DictionaryEntry entry in map)
                {
                    Add(entry.Key, depth + 1);
                    Add(entry.Value, depth + 1);
                }
            }
            else if (value is IList list && !(value is byte[]))
            {
                values.Add(new TumbleValue { type = Native.LIST, count = (uint)list.Count });
                foreach (object item in list) Add(item, depth + 1);
            }
            else
            {
                values.Add(Plain(value));
            }
        }

        TumbleValue Plain(object value)
        {
            var raw = new TumbleValue();
            if (value is bool flag) return new TumbleValue { type = Native.BOOL, integer = flag ? 1 : 0 };
            if (value is float || value is double || value is decimal) return new TumbleValue { type = Native.NUMBER, number = Convert.ToDouble(value) };
            if (value is Color color) return new TumbleValue { type = Native.COLOR, integer = color.Hex };
            if (value is Instance instance) return instance.Id == 0 ? raw : new TumbleValue { type = Native.REFERENCE, instance = instance.Id };
            if (value is string || value is char) return Pinned(Encoding.UTF8.GetBytes(value.ToString()));
            if (value is byte[] bytes) return Pinned(bytes);
            if (value is IConvertible) return new TumbleValue { type = Native.INTEGER, integer = Convert.ToInt64(value) };
            if (value is Vector3 vector) *(Vector3*)raw.floats = vector;
            else if (value is Pose pose) *(Pose*)raw.floats = pose;
            else if (value != null) throw new ArgumentException($"a {value.GetType()} cannot be sent");
            raw.type = value == null ? Native.NIL : value is Vector3 ? Native.VECTOR : Native.POSE;
            return raw;
        }

        TumbleValue Pinned(byte[] bytes)
        {
            var ended = new byte[bytes.Length + 1];
            bytes.CopyTo(ended, 0);
            pins.Add(GCHandle.Alloc(ended, GCHandleType.Pinned));
            return new TumbleValue { type = Native.STRING, count = (uint)bytes.Length, text = (byte*)pins[pins.Count - 1].AddrOfPinnedObject() };
        }

        /// <summary>Those of the event just polled. A list is an object[], and a map a dictionary of objects.</summary>
        public static object[] Read(Client client)
        {
            var all = new List<object>();
            for (uint index = 0; index < Native.tumble_remote_count(client.Handle);) all.Add(Next(client, ref index));
            return all.ToArray();
        }

        static object Next(Client client, ref uint index)
        {
            TumbleValue raw;
            Native.tumble_remote_value(client.Handle, index++, &raw);
            if (raw.type != Native.LIST && raw.type != Native.MAP) return new Value(client, raw).Boxed;
            var items = new object[raw.type == Native.MAP ? 2 * raw.count : raw.count];
            for (int i = 0; i < items.Length; i++) items[i] = Next(client, ref index);
            if (raw.type == Native.LIST) return items;
            var map = new Dictionary<object, object>();
            for (int i = 0; i < items.Length; i += 2)
                if (items[i] != null) map[items[i]] = items[i + 1];
            return map;
        }
    }
}
