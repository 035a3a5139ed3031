using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>The app's vocabularies, so that the next server can be given them too.</summary>
    internal sealed class VocabularyMemory
    {
        sealed class Entry
        {
            public long Order;
            public Vocabulary Wanted, Accepted;
            public readonly Queue<Vocabulary> Unanswered = new Queue<Vocabulary>();
        }

        readonly Dictionary<string, Entry> entries = new Dictionary<string, Entry>();

        public long Revision { get; private set; }

        /// <summary>The oldest first.</summary>
        public IEnumerable<(string Id, Vocabulary Vocabulary)> All =>
            entries.Where(each => each.Value.Wanted != null).OrderBy(each => each.Value.Order).Select(each => (each.Key, each.Value.Wanted));

        public Vocabulary this[string id] => entries.TryGetValue(id, out Entry entry) ? entry.Wanted : null;

        public void Note(string id, Vocabulary wanted, bool isNew, bool isSent)
        {
            if (!entries.TryGetValue(id, out Entry entry)) entry = entries[id] = new Entry();
            Revision++;
            (entry.Wanted, entry.Order) = (wanted, isNew ? Revision : entry.Order);
            if (isSent) entry.Unanswered.Enqueue(wanted);
            else if (wanted == null) entries.Remove(id);
        }

        /// <summary>A refused vocabulary leaves the one before it in place, here as on the server.</summary>
        public void NoteAnswer(string id, bool isAccepted)
        {
            if (id == null || !entries.TryGetValue(id, out Entry entry) || entry.Unanswered.Count == 0) return;
            Vocabulary answered = entry.Unanswered.Dequeue();
            if (isAccepted) entry.Accepted = answered;
            if (entry.Unanswered.Count == 0) Note(id, entry.Accepted, isNew: false, isSent: false);
        }

        public void NoteAllSent()
        {
            foreach (var each in entries.ToArray())
            {
                each.Value.Unanswered.Clear();
                Note(each.Key, each.Value.Wanted, isNew: false, isSent: each.Value.Wanted != null);
            }
        }
    }
}
