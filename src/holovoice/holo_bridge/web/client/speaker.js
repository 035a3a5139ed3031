// Replies, played as they arrive, from where they belong.

const LEAD_S = 0.01;

export function audioBuffer(pcm, rate) {
  const buffer = new AudioBuffer({ length: pcm.length, sampleRate: rate });
  buffer.copyToChannel(
    Float32Array.from(pcm, (sample) => sample / 32768),
    0,
  );
  return buffer;
}

/** Plays replies as their audio arrives, from their position if they have one. */
export class Speaker {
  #context;
  #output;
  #sources = new Set();
  #untilS = 0;

  constructor(context) {
    this.#context = context;
    this.#output = context.destination;
  }

  begin(position) {
    this.#output = this.#context.destination;
    if (!position) return;
    const [positionX, positionY, positionZ] = position;
    this.#output = new PannerNode(this.#context, { panningModel: "HRTF", positionX, positionY, positionZ });
    this.#output.connect(this.#context.destination);
  }

  /** Return when it will be heard, on the page's clock; or null, where the page may not make a sound yet. */
  play(pcm, rate) {
    if (this.#context.state !== "running" || !pcm.length) return null;
    const source = new AudioBufferSourceNode(this.#context, { buffer: audioBuffer(pcm, rate) });
    const nowS = this.#context.currentTime;
    const startS = this.#untilS > nowS ? this.#untilS : nowS + LEAD_S;
    source.connect(this.#output);
    source.onended = () => this.#sources.delete(source);
    source.start(startS);
    this.#sources.add(source);
    this.#untilS = startS + pcm.length / rate;
    return performance.now() + 1000 * (startS - nowS + (this.#context.outputLatency || 0));
  }

  stop() {
    for (const source of this.#sources) source.stop();
    this.#untilS = 0;
  }

  /** The head's pose, as a column-major matrix. */
  placeListener(matrix) {
    const { listener } = this.#context;
    listener.setPosition(matrix[12], matrix[13], matrix[14]);
    listener.setOrientation(-matrix[8], -matrix[9], -matrix[10], matrix[4], matrix[5], matrix[6]);
  }
}
