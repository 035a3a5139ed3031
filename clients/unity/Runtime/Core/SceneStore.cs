using System;
using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>The client's copy of the app's objects and anchors, which is sent again after a reconnection.</summary>
    internal sealed class SceneStore
    {
        readonly Dictionary<string, Thing> things = new Dictionary<string, Thing>();
        readonly Dictionary<string, long> deadlinesUs = new Dictionary<string, long>();

        public IEnumerable<Thing> Objects => things.Values.OfType<SceneObject>();

        /// <summary>Each anchor, with what is left of its time to live.</summary>
        public IEnumerable<Thing> Anchors => things.Values.OfType<SceneAnchor>().Select(WithTimeLeft);

        /// <summary>Merges an update into the store, and returns what to send for it.</summary>
        public Thing Update(Thing update)
        {
            things.TryGetValue(update.Id, out Thing old);
            Thing merged = update.MergedOver(old);
            bool hasUnknownAnchor = merged is SceneObject placed && placed.Anchor != null && !things.ContainsKey(placed.Anchor);
            if (hasUnknownAnchor) return update;

            things[update.Id] = merged;
            if (!(merged is SceneAnchor anchor)) return update;
            if (anchor.TtlMs != null) deadlinesUs[anchor.Id] = Clock.NowUs + 1000 * anchor.TtlMs.Value;
            return anchor; // all of it, since after a reconnection the server knows only what was left of its time
        }

        /// <summary>Removes an object, or an anchor with its objects.</summary>
        public void Remove(string id)
        {
            deadlinesUs.Remove(id);
            things.Remove(id, out Thing removed);
            if (!(removed is SceneAnchor)) return;
            foreach (SceneObject each in things.Values.OfType<SceneObject>().ToArray())
            {
                if (each.Anchor == id) things.Remove(each.Id);
            }
        }

        /// <summary>Removes one anchor whose time is up, if there is any.</summary>
        public bool TryRemoveExpired(out string id)
        {
            foreach (KeyValuePair<string, long> deadline in deadlinesUs)
            {
                if (deadline.Value > Clock.NowUs) continue;
                id = deadline.Key;
                Remove(id);
                return true;
            }
            id = null;
            return false;
        }

        Thing WithTimeLeft(SceneAnchor anchor)
        {
            var copy = (SceneAnchor)anchor.MergedOver(null);
            if (deadlinesUs.TryGetValue(anchor.Id, out long deadlineUs))
            {
                copy.TtlMs = Math.Max(0, deadlineUs - Clock.NowUs) / 1000;
            }
            return copy;
        }
    }
}
