// Runs on the audio thread. It leaves room for the message's header, so that the page copies nothing.

const HEADER_BYTES = 16;
const QUANTUM = 128;
const SAMPLES = QUANTUM * Math.max(1, Math.round((0.01 * sampleRate) / QUANTUM));

/** Packs the microphone's samples into messages of about 10 ms. */
class CaptureProcessor extends AudioWorkletProcessor {
  #pcm = null;
  #filled = 0;

  process([[input]]) {
    this.#pcm ??= new Int16Array(new ArrayBuffer(HEADER_BYTES + 2 * SAMPLES), HEADER_BYTES);
    for (let i = 0; i < QUANTUM; i++) this.#pcm[this.#filled++] = 32767 * Math.max(-1, Math.min(1, input?.[i] ?? 0));
    if (this.#filled === SAMPLES) {
      const { buffer } = this.#pcm;
      this.port.postMessage({ buffer, startS: (currentFrame + QUANTUM - SAMPLES) / sampleRate }, [buffer]);
      [this.#pcm, this.#filled] = [null, 0];
    }
    return true;
  }
}

registerProcessor("holovoice-capture", CaptureProcessor);
