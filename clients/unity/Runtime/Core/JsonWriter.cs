using System;
using System.Collections.Generic;

namespace HoloVoice
{
    /// <summary>Writes into a buffer that it keeps, so a frame's message allocates nothing. A null is left out.</summary>
    internal sealed class JsonWriter
    {
        const int Decimals = 10_000;
        const double LargestReal = 1e12;

        byte[] buffer = new byte[1024];
        int count;

        public ReadOnlySpan<byte> Written => new ReadOnlySpan<byte>(buffer, 0, count);

        public JsonWriter Begin(string type)
        {
            count = 0;
            return Open(null, '{').Add("type", type);
        }

        public ReadOnlySpan<byte> End() => Close('}').Written;

        /// <summary>Inside a list, the name is null.</summary>
        public JsonWriter Open(string name, char bracket) => Name(name).Put(bracket);

        public JsonWriter Close(char bracket) => Put(bracket);

        public JsonWriter Add(string name, string text) => text == null ? this : Name(name).Quote(text);

        public JsonWriter Add(string name, bool? flag) => flag == null ? this : Name(name).Put(flag.Value ? "true" : "false");

        public JsonWriter Add(string name, long? whole) => whole == null ? this : Name(name).Whole(whole.Value);

        public JsonWriter AddReal(string name, double? real)
        {
            if (real == null) return this;
            double finite = double.IsNaN(real.Value) ? 0 : Math.Max(-LargestReal, Math.Min(LargestReal, real.Value));
            long scaled = (long)Math.Round(Math.Abs(finite) * Decimals);
            Name(name).Put(finite < 0 ? "-" : "").Whole(scaled / Decimals).Put('.');
            for (int unit = Decimals / 10; unit > 0; unit /= 10) Put((char)('0' + scaled / unit % 10));
            return this;
        }

        public JsonWriter Add(string name, Position? position)
        {
            if (!(position is Position at)) return this;
            return Open(name, '[').AddReal(null, at.X).AddReal(null, at.Y).AddReal(null, at.Z).Close(']');
        }

        public JsonWriter AddList(string name, IEnumerable<string> texts)
        {
            if (texts == null) return this;
            Open(name, '[');
            foreach (string text in texts) Add(null, text);
            return Close(']');
        }

        JsonWriter Name(string name)
        {
            if (count > 0 && buffer[count - 1] != '{' && buffer[count - 1] != '[') Put(',');
            return name == null ? this : Quote(name).Put(':');
        }

        JsonWriter Whole(long value)
        {
            if (value < 0) Put('-');
            if (value / 10 != 0) Whole(Math.Abs(value / 10));
            return Put((char)('0' + Math.Abs(value % 10)));
        }

        JsonWriter Quote(string text)
        {
            Put('"');
            for (int i = 0; i < text.Length; i++)
            {
                char each = text[i];
                if (each == '"' || each == '\\') Put('\\').Put(each);
                else if (each < ' ') Put("\\u00").Put((char)('0' + each / 16)).Put("0123456789abcdef"[each % 16]);
                else if (each < 0x80) Put(each);
                else if (char.IsSurrogatePair(text, i)) Encode(char.ConvertToUtf32(each, text[++i]));
                else Encode(char.IsSurrogate(each) ? 0xFFFD : each);
            }
            return Put('"');
        }

        void Encode(int codePoint)
        {
            int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
            Put((char)((0xFF80 >> following) & 0xFF | codePoint >> 6 * following));
            while (following-- > 0) Put((char)(0x80 | (codePoint >> 6 * following) & 0x3F));
        }

        JsonWriter Put(string ascii)
        {
            foreach (char each in ascii) Put(each);
            return this;
        }

        JsonWriter Put(char each)
        {
            if (count == buffer.Length) Array.Resize(ref buffer, 2 * count);
            buffer[count++] = (byte)each;
            return this;
        }
    }
}
