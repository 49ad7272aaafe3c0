using System;
using System.Collections.Generic;
using System.Text;

namespace Tumble
{
    /// <summary>UTF-8 in both directions. Names recur in every frame, so each is converted once and then found again.</summary>
    internal sealed unsafe class Text
    {
        const int MaxRemembered = 4096, MaxNameBytes = 128;

        readonly Dictionary<string, byte[]> encoded = new Dictionary<string, byte[]>();
        readonly Dictionary<int, string> decoded = new Dictionary<int, string>();

        /// <summary>With a final zero; null for null.</summary>
        public static byte[] Encode(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        public static string Decode(byte* text) => text == null ? null : Encoding.UTF8.GetString(text, Length(text));

        static int Length(byte* text)
        {
            int length = 0;
            while (text[length] != 0) length++;
            return length;
        }

        public byte[] EncodeName(string name)
        {
            if (encoded.TryGetValue(name, out byte[] bytes)) return bytes;
            if (name.Length > MaxNameBytes) return Encode(name);
            if (encoded.Count == MaxRemembered) encoded.Clear();
            return encoded[name] = Encode(name);
        }

        public string DecodeName(byte* text)
        {
            int length = text == null ? 0 : Length(text), hash = length;
            if (text == null || length > MaxNameBytes) return Decode(text);
            for (int i = 0; i < length; i++) hash = unchecked(hash * 31 + text[i]);
            if (decoded.TryGetValue(hash, out string known) && Spells(EncodeName(known), text, length)) return known;
            if (decoded.Count == MaxRemembered) decoded.Clear();
            return decoded[hash] = Decode(text);
        }

        static bool Spells(byte[] known, byte* text, int length)
        {
            int same = 0;
            while (same < length && known[same] == text[same]) same++;
            return same == length && known.Length == length + 1;
        }
    }
}
