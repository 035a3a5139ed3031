using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>The client's copy of the app's vocabularies, which is sent again after a reconnection.</summary>
    internal sealed class VocabularyStore
    {
        readonly Dictionary<string, Entry> entries = new Dictionary<string, Entry>();

        /// <summary>It rises with every change.</summary>
        public long Revision { get; private set; }

        /// <summary>Every vocabulary, the oldest first.</summary>
        public IEnumerable<(string Id, Vocabulary Vocabulary)> All => entries
            .Where(each => each.Value.Wanted != null)
            .OrderBy(each => each.Value.Order)
            .Select(each => (each.Key, each.Value.Wanted));

        public Vocabulary this[string id] => entries.TryGetValue(id, out Entry entry) ? entry.Wanted : null;

        /// <summary>Records what the app wants under this id; null is a removal. With isNew, it becomes the newest.</summary>
        public void Update(string id, Vocabulary wanted, bool isNew, bool isSent)
        {
            if (!entries.TryGetValue(id, out Entry entry))
            {
                entry = new Entry();
                entries[id] = entry;
            }
            Revision++;
            entry.Wanted = wanted;
            if (isNew) entry.Order = Revision;
            if (isSent) entry.Unanswered.Enqueue(wanted);
            else if (wanted == null) entries.Remove(id);
        }

        /// <summary>Records the server's answer. A refused vocabulary leaves the one before it in place, as on the server.</summary>
        public void RecordAnswer(string id, bool isAccepted)
        {
            if (id == null || !entries.TryGetValue(id, out Entry entry) || entry.Unanswered.Count == 0) return;
            Vocabulary answered = entry.Unanswered.Dequeue();
            if (isAccepted) entry.Accepted = answered;
            if (entry.Unanswered.Count == 0) Update(id, entry.Accepted, isNew: false, isSent: false);
        }

        /// <summary>Records that <see cref="All"/> has been sent on a new connection.</summary>
        public void RecordAllSent()
        {
            foreach ((string id, Entry entry) in entries.ToArray())
            {
                entry.Unanswered.Clear();
                Update(id, entry.Wanted, isNew: false, isSent: entry.Wanted != null);
            }
        }

        /// <summary>The versions of one vocabulary: the app's latest, the last that the server accepted, and those in flight.</summary>
        sealed class Entry
        {
            public long Order;
            public Vocabulary Wanted;
            public Vocabulary Accepted;
            public readonly Queue<Vocabulary> Unanswered = new Queue<Vocabulary>();
        }
    }
}
