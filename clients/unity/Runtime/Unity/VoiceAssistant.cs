using System;
using UnityEngine;
using UnityEngine.Events;

namespace HoloVoice
{
    /// <summary>Streams the microphone, frames and gaze; raises commands on the main thread; and plays the replies.</summary>
    [DefaultExecutionOrder(-1000), DisallowMultipleComponent, AddComponentMenu("HoloVoice/Voice Assistant")]
    public sealed class VoiceAssistant : MonoBehaviour
    {
        [Tooltip("As the server prints it. Leave it empty to find the server on this machine or the local network.")]
        public string address = "";

        [Tooltip("For a server with --token. It needs an address, and is stored in the build, so prefer pairing.")]
        public string token = "";

        [Tooltip("Type the server's code here while playing in the editor.")]
        public string pairingCode = "";

        [Tooltip("Leave it empty for the default microphone.")]
        public string microphone = "";

        [Tooltip("Turn it off if the app brings all of its own phrases.")]
        public bool usesServersVocabulary = true;

        [Tooltip("While the server is lost, let Windows' own recogniser listen for the app's keywords.")]
        public bool fallsBackToWindows;

        [Tooltip("Open the system's keyboard when the server wants its pairing code.")]
        public bool asksForPairingCode = true;

        [Tooltip("What the gaze and the hand can hit.")]
        public LayerMask layers = Physics.DefaultRaycastLayers;

        public UnityEvent<Command> onCommand = new UnityEvent<Command>();
        public UnityEvent<Status> onStatus = new UnityEvent<Status>();

        const int CodeDigits = 8;

        static VoiceAssistant shared;
        static bool isQuitting;
        VoiceClient client;
        MicrophoneFeed feed;
        ReplySpeaker speaker;
        readonly PairingDesk pairing = new PairingDesk();
        readonly WindowsFallback fallback = new WindowsFallback();
        readonly Aimer eyes = new Aimer(), hand = new Aimer();

        /// <summary>The one in the scene, or else a new one that listens only for the app's own phrases.</summary>
        public static VoiceAssistant Shared
        {
            get
            {
                if (isQuitting) return shared; // destroyed, perhaps, but its listeners can still be removed
#if UNITY_2023_1_OR_NEWER
                if (shared == null) shared = FindAnyObjectByType<VoiceAssistant>();
#else
                if (shared == null) shared = FindObjectOfType<VoiceAssistant>();
#endif
                if (shared != null) return shared;
                shared = new GameObject("HoloVoice").AddComponent<VoiceAssistant>();
                shared.Client.Listen(new Listening { ServerVocabulary = shared.usesServersVocabulary = false });
                return shared;
            }
        }

        public VoiceClient Client => client ??= Connect();

        /// <summary>Set it from an eye tracker. While it is null, the main camera's forward counts as the gaze.</summary>
        public Ray? GazeRay { get; set; }

        /// <summary>Set it only while a hand points, since it then counts before the gaze.</summary>
        public Ray? HandRay { get; set; }

        /// <summary>The source that plays replies, for its volume and mixer group.</summary>
        public AudioSource ReplySource => Speaker.Source;

        internal ReplySpeaker Speaker => speaker != null ? speaker : speaker = ReplySpeaker.Under(transform, Client);

        internal event Action Updated;

        void Awake()
        {
            if (shared != null && shared != this)
            {
                enabled = false;
                Destroy(this); // its scene has been loaded again
                return;
            }
            shared = this;
            if (transform.parent == null) DontDestroyOnLoad(gameObject);
        }

        void Update()
        {
            VoiceClient voice = Client;
            Camera head = Camera.main;
            Ray? gaze = GazeRay ?? (head == null ? (Ray?)null : new Ray(head.transform.position, head.transform.forward));
            Aim looked = eyes.Along(gaze, layers);
            (feed ??= new MicrophoneFeed(microphone)).Pump(voice);
            Speaker.Follow(head);
            voice.Update(Time.frameCount, looked, hand.Along(HandRay, layers));
            if (pairingCode.Length >= CodeDigits && pairingCode.Replace(" ", "").Length >= CodeDigits)
            {
                voice.Pair(pairingCode);
                pairingCode = "";
            }
            if (asksForPairingCode) pairing.AskIfNeeded(voice);
            fallback.Update(voice, fallsBackToWindows, looked.Object);
            Updated?.Invoke();
        }

        void OnDisable()
        {
            feed?.Stop();
            fallback.Stop();
        }

        void OnApplicationQuit() => isQuitting = true;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Forget() => (shared, isQuitting) = (null, false);

        void OnDestroy() => client?.Dispose();

        VoiceClient Connect()
        {
            var options = new ClientOptions { Address = address, Token = token, Label = SystemInfo.deviceName, Pairing = PairingDesk.Load() };
#if UNITY_EDITOR || UNITY_STANDALONE
            options.TriesThisMachine = true;
#endif
            VoiceClient made;
            try { made = new VoiceClient(options); }
            catch (ArgumentException)
            {
                enabled = false;
                throw;
            }
            made.Listen(new Listening { Levels = true, ServerVocabulary = usesServersVocabulary });
            made.Paired += PairingDesk.Save;
            made.CommandRecognized += command => onCommand.Invoke(command);
            made.StatusChanged += Report;
            made.MessageReceived += Report;
            return made;
        }

        void Report(Status status)
        {
            if (status.State == ConnectionState.Lost || status.State == ConnectionState.Refused) Debug.LogWarning($"HoloVoice: {status.Cause}");
            onStatus.Invoke(status);
        }

        static void Report(Message message)
        {
            if (message.Type == "error") Debug.LogError($"HoloVoice: {message.Text("message")}");
            else if (message.Type == "rejected" && Application.isEditor) Debug.Log($"HoloVoice rejected \"{message.Text("text")}\": {message.Text("detail")}");
        }
    }
}
