using UnityEngine;

namespace HoloVoice
{
    /// <summary>Asks the wearer for the pairing code, and remembers what it was exchanged for.</summary>
    internal sealed class PairingDesk
    {
        const string Address = "HoloVoice.Address", Fingerprint = "HoloVoice.Fingerprint", Token = "HoloVoice.Token";

        const long AskAgainUs = 60_000_000; // after the wearer has closed the keyboard

        TouchScreenKeyboard keyboard;
        long askAtUs;

        public static Pairing Load() => PlayerPrefs.HasKey(Fingerprint)
            ? new Pairing(PlayerPrefs.GetString(Address), PlayerPrefs.GetString(Fingerprint), PlayerPrefs.GetString(Token))
            : null;

        public static void Save(Pairing pairing)
        {
            PlayerPrefs.SetString(Address, pairing.Address);
            PlayerPrefs.SetString(Fingerprint, pairing.Fingerprint);
            PlayerPrefs.SetString(Token, pairing.Token ?? "");
            PlayerPrefs.Save();
        }

        public void AskIfNeeded(VoiceClient client)
        {
            bool isNeeded = client.Status.Code == "unauthorized" || client.Status.Code == "certificate";
            if (isNeeded && keyboard == null && Clock.NowUs >= askAtUs && TouchScreenKeyboard.isSupported)
            {
                keyboard = TouchScreenKeyboard.Open("", TouchScreenKeyboardType.NumberPad, false, false, false, false, "HoloVoice pairing code");
            }
            if (keyboard == null || keyboard.status == TouchScreenKeyboard.Status.Visible) return;
            string code = keyboard.status == TouchScreenKeyboard.Status.Canceled ? null : keyboard.text;
            keyboard = null;
            if (string.IsNullOrWhiteSpace(code)) askAtUs = Clock.NowUs + AskAgainUs;
            else client.Pair(code);
        }
    }
}
