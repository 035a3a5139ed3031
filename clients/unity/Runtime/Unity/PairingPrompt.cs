using UnityEngine;

namespace HoloVoice
{
    /// <summary>Opens the system's keyboard when the server wants its pairing code, and gives the client what the wearer types.</summary>
    internal sealed class PairingPrompt
    {
        const long AskAgainAfterUs = 60_000_000; // when the wearer has closed the keyboard

        TouchScreenKeyboard keyboard;
        long askAtUs;

        public void Update(VoiceClient client)
        {
            bool isNeeded = client.Status.Code == "unauthorized" || client.Status.Code == "certificate";
            if (isNeeded && keyboard == null && Clock.NowUs >= askAtUs && TouchScreenKeyboard.isSupported)
            {
                keyboard = TouchScreenKeyboard.Open(
                    "", TouchScreenKeyboardType.NumberPad, false, false, false, false, "HoloVoice pairing code");
            }
            if (keyboard == null || keyboard.status == TouchScreenKeyboard.Status.Visible) return;

            string code = keyboard.status == TouchScreenKeyboard.Status.Canceled ? null : keyboard.text;
            keyboard = null;
            if (string.IsNullOrWhiteSpace(code)) askAtUs = Clock.NowUs + AskAgainAfterUs;
            else client.Pair(code);
        }
    }
}
