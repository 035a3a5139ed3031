using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace HoloVoice
{
    /// <summary>A recursive-descent JSON parser. It yields dictionaries, lists, strings, longs, doubles, booleans and nulls.</summary>
    internal sealed class JsonReader
    {
        const int MaxDepth = 128;
        const string EscapeLetters = "\"\\/bfnrt";
        const string EscapedChars = "\"\\/\b\f\n\r\t";
        const string NumberChars = "+-.eE0123456789";

        readonly string text;
        int position;

        JsonReader(string text) => this.text = text;

        public static object Parse(string text)
        {
            var reader = new JsonReader(text);
            object value = reader.ReadValue(0);
            reader.SkipSpace();
            if (reader.position != text.Length) throw reader.SyntaxError();
            return value;
        }

        object ReadValue(int depth)
        {
            if (depth > MaxDepth) throw SyntaxError();
            if (TryConsume("{")) return ReadObject(depth);
            if (TryConsume("[")) return ReadArray(depth);
            if (TryConsume("\"")) return ReadString();
            if (TryConsume("true")) return true;
            if (TryConsume("false")) return false;
            if (TryConsume("null")) return null;
            return ReadNumber();
        }

        Dictionary<string, object> ReadObject(int depth)
        {
            var fields = new Dictionary<string, object>();
            if (TryConsume("}")) return fields;
            do
            {
                Expect("\"");
                string name = ReadString();
                Expect(":");
                fields[name] = ReadValue(depth + 1);
            } while (TryConsume(","));
            Expect("}");
            return fields;
        }

        List<object> ReadArray(int depth)
        {
            var items = new List<object>();
            if (TryConsume("]")) return items;
            do
            {
                items.Add(ReadValue(depth + 1));
            } while (TryConsume(","));
            Expect("]");
            return items;
        }

        string ReadString()
        {
            var builder = new StringBuilder();
            for (char next = ReadChar(); next != '"'; next = ReadChar())
            {
                builder.Append(next == '\\' ? ReadEscape() : next);
            }
            return builder.ToString();
        }

        char ReadEscape()
        {
            char letter = ReadChar();
            int index = EscapeLetters.IndexOf(letter);
            if (index >= 0) return EscapedChars[index];
            if (letter != 'u') throw SyntaxError();
            position += 4;
            if (position > text.Length) throw SyntaxError();
            return (char)int.Parse(text.Substring(position - 4, 4), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);
        }

        object ReadNumber()
        {
            int start = position;
            while (position < text.Length && NumberChars.IndexOf(text[position]) >= 0) position++;
            string digits = text.Substring(start, position - start);
            if (long.TryParse(digits, NumberStyles.Integer, CultureInfo.InvariantCulture, out long integer)) return integer;
            if (double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double real)) return real;
            throw SyntaxError();
        }

        char ReadChar() => position < text.Length ? text[position++] : throw SyntaxError();

        void SkipSpace()
        {
            while (position < text.Length && char.IsWhiteSpace(text[position])) position++;
        }

        bool TryConsume(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, position, token, 0, token.Length) != 0) return false;
            position += token.Length;
            return true;
        }

        void Expect(string token)
        {
            if (!TryConsume(token)) throw SyntaxError();
        }

        FormatException SyntaxError() => new FormatException($"invalid JSON at character {position}");
    }
}
