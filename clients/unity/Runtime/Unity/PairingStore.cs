using UnityEngine;

namespace HoloVoice
{
    /// <summary>Keeps the <see cref="Pairing"/> in PlayerPrefs from one run of the app to the next.</summary>
    internal static class PairingStore
    {
        const string AddressKey = "HoloVoice.Address";
        const string FingerprintKey = "HoloVoice.Fingerprint";
        const string TokenKey = "HoloVoice.Token";

        public static Pairing Load()
        {
            if (!PlayerPrefs.HasKey(FingerprintKey)) return null;
            return new Pairing(PlayerPrefs.GetString(AddressKey), PlayerPrefs.GetString(FingerprintKey), PlayerPrefs.GetString(TokenKey));
        }

        public static void Save(Pairing pairing)
        {
            PlayerPrefs.SetString(AddressKey, pairing.Address);
            PlayerPrefs.SetString(FingerprintKey, pairing.Fingerprint);
            PlayerPrefs.SetString(TokenKey, pairing.Token ?? "");
            PlayerPrefs.Save();
        }
    }
}
