using System;
using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>The app's objects and anchors, so that the next server can be given those that still exist.</summary>
    internal sealed class SceneMemory
    {
        readonly Dictionary<string, Thing> things = new Dictionary<string, Thing>();
        readonly Dictionary<string, long> deadlinesUs = new Dictionary<string, long>();

        public IEnumerable<Thing> Objects => things.Values.OfType<SceneObject>();

        public IEnumerable<Thing> Anchors => things.Values.OfType<SceneAnchor>().Select(WithTimeLeft);

        /// <summary>Returns what to send. An anchor goes whole, since a new server knows only what was left of its time.</summary>
        public Thing Note(Thing thing)
        {
            things.TryGetValue(thing.Id, out Thing old);
            Thing merged = thing.Over(old);
            if (merged is SceneObject placed && placed.Anchor != null && !things.ContainsKey(placed.Anchor)) return thing;
            things[thing.Id] = merged;
            if (merged is SceneAnchor anchor && anchor.TtlMs != null) deadlinesUs[anchor.Id] = Clock.NowUs + 1000 * anchor.TtlMs.Value;
            return merged is SceneAnchor ? merged : thing;
        }

        public void Remove(string id)
        {
            deadlinesUs.Remove(id);
            if (!things.Remove(id, out Thing gone) || !(gone is SceneAnchor)) return;
            foreach (SceneObject each in things.Values.OfType<SceneObject>().ToArray())
            {
                if (each.Anchor == id) things.Remove(each.Id);
            }
        }

        /// <summary>Removes an anchor whose time is up, and returns its id; or null.</summary>
        public string TakeExpired()
        {
            foreach (var each in deadlinesUs)
            {
                if (each.Value > Clock.NowUs) continue;
                Remove(each.Key);
                return each.Key;
            }
            return null;
        }

        Thing WithTimeLeft(SceneAnchor anchor)
        {
            var copy = (SceneAnchor)anchor.Over(null);
            if (deadlinesUs.TryGetValue(anchor.Id, out long deadlineUs)) copy.TtlMs = Math.Max(0, deadlineUs - Clock.NowUs) / 1000;
            return copy;
        }
    }
}
