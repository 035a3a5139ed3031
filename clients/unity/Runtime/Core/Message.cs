using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace HoloVoice
{
    /// <summary>A message from the server, or an object in one, with the fields that the protocol lists.</summary>
    public sealed class Message
    {
        public IReadOnlyDictionary<string, object> Fields { get; }

        internal Message(object fields) => Fields = fields as Dictionary<string, object> ?? new Dictionary<string, object>();

        internal static Message Of(string type, params (string Name, object Value)[] fields) =>
            new Message(fields.Append(("type", type)).ToDictionary(each => each.Item1, each => each.Item2));

        public string Type => Text("type");

        /// <summary>Null where it is absent. A number is given in digits.</summary>
        public string Text(string name) => this[name] == null ? null : Convert.ToString(this[name], CultureInfo.InvariantCulture);

        public double Number(string name) => AsNumber(this[name]);

        public long Whole(string name) => this[name] is long whole ? whole : (long)Number(name);

        public bool Flag(string name) => this[name] is true;

        public Message Child(string name) => new Message(this[name]);

        public IReadOnlyList<Message> Children(string name) =>
            (this[name] as List<object>)?.ConvertAll(each => new Message(each)) ?? new List<Message>();

        public Position? Position(string name)
        {
            if (!(this[name] is List<object> xyz) || xyz.Count != 3) return null;
            return new Position((float)AsNumber(xyz[0]), (float)AsNumber(xyz[1]), (float)AsNumber(xyz[2]));
        }

        object this[string name] => Fields.TryGetValue(name, out object value) ? value : null;

        static double AsNumber(object value) => value is long whole ? whole : value is double real ? real : 0;
    }

    public sealed class Command
    {
        readonly Message message;

        internal Command(Message message) => this.message = message;

        public long Utterance => message.Whole("utterance");
        public string Vocabulary => message.Text("vocabulary");
        public string Intent => message.Text("intent");
        public Message Slots => message.Child("slots");
        public string Text => message.Text("text");
        public double Confidence => message.Number("confidence");
        public long StartUs => message.Whole("start_us");
        public long EndUs => message.Whole("end_us");

        /// <summary>The id of what the wearer meant while speaking, or null.</summary>
        public string Target => message.Text("target");

        /// <summary>For each pointing word: word, source, object and point.</summary>
        public IReadOnlyList<Message> Pointers => message.Children("pointers");
    }

    public enum ConnectionState
    {
        Connecting,
        Connected,

        /// <summary>The client keeps trying.</summary>
        Lost,

        /// <summary>The client waits for <see cref="VoiceClient.Pair"/>.</summary>
        Refused,
    }

    public readonly struct Status
    {
        public readonly ConnectionState State;
        public readonly string Code, Cause;

        internal Status(ConnectionState state, string code = null, string cause = "") => (State, Code, Cause) = (state, code, cause);
    }
}
