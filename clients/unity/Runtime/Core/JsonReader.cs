using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace HoloVoice
{
    /// <summary>JSON as dictionaries, lists, strings, longs, doubles, booleans and nulls.</summary>
    internal sealed class JsonReader
    {
        const int MaxDepth = 128;

        readonly string text;
        int at;

        JsonReader(string text) => this.text = text;

        public static object Parse(string text)
        {
            var reader = new JsonReader(text);
            object value = reader.Value(0);
            reader.SkipSpace();
            return reader.at == text.Length ? value : throw reader.Mistake();
        }

        object Value(int depth)
        {
            if (depth > MaxDepth) throw Mistake();
            if (Takes("{")) return Fields(depth);
            if (Takes("[")) return Items(depth);
            if (Takes("\"")) return Quoted();
            if (Takes("true")) return true;
            if (Takes("false")) return false;
            return Takes("null") ? null : Number();
        }

        Dictionary<string, object> Fields(int depth)
        {
            var fields = new Dictionary<string, object>();
            if (Takes("}")) return fields;
            do
            {
                Expect("\"");
                string name = Quoted();
                Expect(":");
                fields[name] = Value(depth + 1);
            } while (Takes(","));
            Expect("}");
            return fields;
        }

        List<object> Items(int depth)
        {
            var items = new List<object>();
            if (Takes("]")) return items;
            do items.Add(Value(depth + 1));
            while (Takes(","));
            Expect("]");
            return items;
        }

        string Quoted()
        {
            var built = new StringBuilder();
            for (char next = Next(); next != '"'; next = Next()) built.Append(next == '\\' ? Escaped() : next);
            return built.ToString();
        }

        char Escaped()
        {
            char kind = Next();
            int known = "\"\\/bfnrt".IndexOf(kind);
            if (known >= 0) return "\"\\/\b\f\n\r\t"[known];
            if (kind != 'u' || (at += 4) > text.Length) throw Mistake();
            return (char)int.Parse(text.Substring(at - 4, 4), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);
        }

        object Number()
        {
            int start = at;
            while (at < text.Length && "+-.eE0123456789".IndexOf(text[at]) >= 0) at++;
            string written = text.Substring(start, at - start);
            if (long.TryParse(written, NumberStyles.Integer, CultureInfo.InvariantCulture, out long whole)) return whole;
            if (double.TryParse(written, NumberStyles.Float, CultureInfo.InvariantCulture, out double real)) return real;
            throw Mistake();
        }

        char Next() => at < text.Length ? text[at++] : throw Mistake();

        void SkipSpace()
        {
            while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
        }

        bool Takes(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
            at += token.Length;
            return true;
        }

        void Expect(string token)
        {
            if (!Takes(token)) throw Mistake();
        }

        FormatException Mistake() => new FormatException($"invalid JSON at character {at}");
    }
}
