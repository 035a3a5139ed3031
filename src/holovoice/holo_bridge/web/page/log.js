// The list of what was heard, each with its waterfall.

const MAX_ENTRIES = 30;
const SHORTEST_MS = 0.5;

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** The page's list of recent utterances, each with a waterfall of its latency. */
export class UtteranceLog {
  #log;
  #byUtterance = new Map();

  constructor(log) {
    this.#log = log;
  }

  add({ type, utterance, text }, note) {
    const verdict = element("b", "", type === "rejected" ? "rejected" : "");
    const entry = element("details", type, element("summary", "", text || "…", verdict, element("small", "", note)));
    this.#log.prepend(entry);
    this.#byUtterance.set(utterance, entry);
    this.#byUtterance.delete(utterance - MAX_ENTRIES);
    this.#log.children[MAX_ENTRIES]?.remove();
  }

  time({ utterance, path, command_ms, applied_ms, playback_ms }) {
    const entry = this.#byUtterance.get(utterance);
    if (!entry || !path.length) return;
    const moments = { "on screen": applied_ms, "reply heard": playback_ms };
    const told = Object.entries(moments).filter(([, ms]) => ms != null);
    entry.querySelector("b").textContent = `${Math.round(command_ms)} ms`;
    entry.querySelector("summary").append(element("small", "", told.map(([what, ms]) => `${what} at ${Math.round(ms)} ms`).join(" · ")));
    for (const other of this.#log.children) other.open = other === entry;
    entry.append(waterfall(path));
  }
}

function waterfall(path) {
  const totalMs = path.at(-1).end_ms;
  const stages = new Map();
  for (const stretch of path) stages.set(stretch.stage, [...(stages.get(stretch.stage) ?? []), stretch]);
  const rows = [...stages].flatMap(([stage, stretches]) => {
    const ms = stretches.reduce((sum, { start_ms, end_ms }) => sum + end_ms - start_ms, 0);
    const bars = stretches.map(({ kind, start_ms, end_ms }) => {
      const bar = element("i", kind);
      Object.assign(bar.style, { left: `${(100 * start_ms) / totalMs}%`, width: `${(100 * (end_ms - start_ms)) / totalMs}%` });
      return bar;
    });
    const row = [element("span", "", stage.replaceAll("_", " ")), element("div", "track", ...bars), element("span", "", ms.toFixed(1))];
    return ms < SHORTEST_MS ? [] : row;
  });
  return element("div", "waterfall", ...rows);
}
