// The microphone, or a sample in its place, as audio messages on the page's clock.

const HEADER_BYTES = 16;
const JUMP_MS = 100; // more than the audio clock's steps: it has been suspended
const DRIFT_MS = 0.002; // for each message, which is more than any sound card's
const QUIET_AFTER_SAMPLE_S = 1;

/** Captures the microphone, or plays a sample in its place, and timestamps the audio. */
export class Capture {
  #context;
  #send;
  #onEnded;
  #node = null;
  #gate;
  #stream = null;
  #source = null;
  #wanted = 0;
  #index = 0;
  #offsetMs = Infinity;
  #latencyMs = 0;

  constructor(context, send, onEnded) {
    [this.#context, this.#send, this.#onEnded] = [context, send, onEnded];
    this.#gate = new GainNode(context);
  }

  async useMicrophone(constraints) {
    await this.#start();
    const wanted = ++this.#wanted;
    const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: false, autoGainControl: false };
    const stream = await navigator.mediaDevices.getUserMedia({ audio: { ...audio, ...constraints } });
    const [track] = stream.getAudioTracks();
    if (wanted !== this.#wanted) return track.stop();
    this.stopMicrophone();
    this.#stream = stream;
    this.#latencyMs = 1000 * (track.getSettings().latency ?? 0);
    track.onended = () => (this.stopMicrophone(), this.#onEnded());
    this.#source = new MediaStreamAudioSourceNode(this.#context, { mediaStream: stream });
    this.#source.connect(this.#gate);
    await this.#context.resume();
  }

  stopMicrophone() {
    this.#wanted++;
    this.#source?.disconnect();
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
    [this.#stream, this.#source, this.#latencyMs] = [null, null, 0];
  }

  /** Play it aloud, and send it while the microphone is shut out. */
  async play(buffer) {
    const node = await this.#start();
    await this.#context.resume();
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    const startS = this.#context.currentTime + 0.2;
    source.connect(node);
    source.connect(this.#context.destination);
    source.start(startS);
    this.#gate.gain.cancelScheduledValues(0).setValueAtTime(0, this.#context.currentTime);
    this.#gate.gain.setValueAtTime(1, startS + buffer.duration + QUIET_AFTER_SAMPLE_S);
    await new Promise((resolve) => (source.onended = resolve));
  }

  async #start() {
    if (!isSecureContext) throw new DOMException("audio needs https:// or localhost", "SecurityError");
    this.#context.resume(); // now, while the click that led here still counts
    this.#node ??= this.#context.audioWorklet.addModule(new URL("./capture-worklet.js", import.meta.url)).then(
      () => {
        const mono = { channelCount: 1, channelCountMode: "explicit" };
        const node = new AudioWorkletNode(this.#context, "holovoice-capture", mono);
        node.port.onmessage = ({ data }) => this.#post(data);
        this.#gate.connect(node).connect(this.#context.destination); // silent, but it keeps the node running
        return node;
      },
      (error) => {
        this.#node = null;
        throw error;
      },
    );
    return this.#node;
  }

  #post({ buffer, startS }) {
    const offsetMs = performance.now() - 1000 * this.#context.currentTime;
    this.#offsetMs = offsetMs > this.#offsetMs + JUMP_MS ? offsetMs : Math.min(offsetMs, this.#offsetMs + DRIFT_MS);
    const timeMs = 1000 * startS + this.#offsetMs - this.#latencyMs;
    const header = new DataView(buffer);
    header.setBigInt64(0, BigInt(this.#index), true);
    header.setBigInt64(8, BigInt(Math.round(1000 * timeMs)), true);
    this.#index += (buffer.byteLength - HEADER_BYTES) / 2;
    this.#send(buffer, timeMs);
  }
}
