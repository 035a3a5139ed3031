// The WebSocket to the server, and its reconnection.

const HEARTBEAT_MS = 200;
const CHECK_INTERVAL_MS = 50;
const OPEN_TIMEOUT_MS = 5000;
const SUSPENDED_AFTER_MS = 3000;
const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 1000;
const FATAL_ERRORS = ["unauthorized", "unsupported_protocol", "bad_message", "hello_required"];

export const nowUs = () => Math.round(performance.now() * 1000);

/** A WebSocket that notices a silent server, and reconnects with back-off unless it was refused for good. */
export class ReconnectingSocket {
  isUp = false;
  #url;
  #owner;
  #socket = null;
  #refusal = null;
  #timer = 0;
  #retryMs = FIRST_RETRY_MS;
  #heard = { at: 0, wall: 0 };
  #silentMs = 0;

  /** `owner` has hello(), up(welcome), down(status), receive(message) and lostAfterMs. */
  constructor(url, owner) {
    this.#url = url;
    this.#owner = owner;
  }

  get backlog() {
    return this.#socket?.bufferedAmount ?? 0;
  }

  open() {
    this.close();
    const socket = (this.#socket = new WebSocket(this.#url));
    const hello = () => ({ type: "hello", protocol: 1, clock_sync: true, heartbeat_ms: HEARTBEAT_MS });
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(JSON.stringify({ ...hello(), ...this.#owner.hello() }));
    socket.onmessage = (event) => this.#receive(event.data);
    socket.onclose = () => this.#lose(this.isUp ? "the server closed the connection" : "no server answers");
    this.#refusal = null;
    this.#noteLife();
    this.#watch();
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
    }
    this.#socket = null;
    this.isUp = false;
  }

  send(message) {
    if (this.isUp) this.#socket.send(message instanceof ArrayBuffer ? message : JSON.stringify(message));
    return this.isUp;
  }

  #noteLife() {
    this.#heard = { at: performance.now(), wall: Date.now() };
    this.#silentMs = 0;
  }

  // Silence is counted in turns of the timer, so that a long frame of the page's own is not blamed on the server.
  #watch() {
    this.#timer = setTimeout(() => {
      this.#silentMs += CHECK_INTERVAL_MS;
      const isSuspect = this.#silentMs >= 4 * CHECK_INTERVAL_MS;
      const limitMs = this.isUp ? this.#owner.lostAfterMs : OPEN_TIMEOUT_MS;
      if (isSuspect && performance.now() - this.#heard.at >= limitMs) this.#lose("the server has fallen silent");
      else this.#watch();
    }, CHECK_INTERVAL_MS);
  }

  #receive(data) {
    // Only the wall clock is sure to run during sleep.
    if (this.isUp && Date.now() - this.#heard.wall > Math.max(SUSPENDED_AFTER_MS, this.#owner.lostAfterMs)) {
      this.#lose("this device has slept");
      return;
    }
    this.#noteLife();
    const message = decode(data);
    if (message.type === "clock") {
      this.send({ type: "clock", id: message.id, received_us: message.received_us, time_us: nowUs() });
    } else if (message.type === "welcome") {
      this.isUp = true;
      this.#retryMs = FIRST_RETRY_MS;
      this.#owner.up(message);
    } else if (message.type === "error" && (!this.isUp || message.code === "unauthorized")) {
      this.#refusal = message;
      this.#lose(message.message);
    } else if (message.type !== "alive") {
      this.#owner.receive(message);
    }
  }

  #lose(message) {
    const { code, retry_after_ms: waitMs = 0 } = this.#refusal ?? {};
    const isHopeless = FATAL_ERRORS.includes(code);
    this.close();
    if (!isHopeless) this.#timer = setTimeout(() => this.open(), waitMs + this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    this.#owner.down({ state: isHopeless ? "refused" : "lost", code, message });
  }
}

function decode(data) {
  const received_us = nowUs();
  if (typeof data === "string") return { ...JSON.parse(data), received_us };
  const header = new DataView(data);
  const [reply, index] = [header.getUint32(0, true), header.getUint32(4, true)];
  return { type: "reply_audio", reply, index, pcm: new Int16Array(data, 8), received_us };
}
