// What to do about each thing that can go wrong.

const MEANWHILE = "Meanwhile, “Speak a sample” works without one.";

export function aboutMicrophone({ name, message }) {
  switch (name) {
    case "NotAllowedError":
      return `The microphone was refused. Allow it at the icon beside the address, and press “Use microphone” again. ${MEANWHILE}`;
    case "NotFoundError":
      return `There is no microphone. Plug one in, and press “Use microphone” again. ${MEANWHILE}`;
    case "NotReadableError":
      return `The microphone would not open. Close other programs that use it, and check the system’s privacy settings. ${MEANWHILE}`;
    case "SecurityError":
      return "Browsers give audio only to secure pages. Start the server with “holovoice serve --lan”, and open the https:// address that it prints.";
    default:
      return `That did not work: ${message}.`;
  }
}

export function aboutConnection({ state, code, message }) {
  if (code === "unauthorized") return `Enter the pairing code that “holovoice serve --lan” printed. The server says: ${message}.`;
  if (code) return `The server says: ${message}.${state === "lost" ? " This page will try again by itself." : ""}`;
  if (state !== "lost") return "";
  return "The connection is lost. Check that “holovoice serve” is running and on this network. This page reconnects by itself.";
}
