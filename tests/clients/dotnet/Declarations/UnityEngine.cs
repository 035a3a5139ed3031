// The members of Unity's scripting reference that the package uses, with just enough behaviour to run it.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    /// <summary>Not Unity's: how a test drives these declarations.</summary>
    public static class Engine
    {
        public static readonly List<Component> Components = new List<Component>();
        public static Action<string> Log = _ => { };
        public static Collider Hit;

        public static void Call(object target, string name, params object[] arguments) =>
            target.GetType().GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(target, arguments);
    }

    public class Object
    {
        public static void Destroy(Object obj) { }
        public static void DontDestroyOnLoad(Object target) { }
        public static T FindObjectOfType<T>() where T : Object => Engine.Components.OfType<T>().FirstOrDefault();
        public static T FindAnyObjectByType<T>() where T : Object => FindObjectOfType<T>();
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) => transform = AddComponent<Transform>();
        public Transform transform { get; }

        public static GameObject CreatePrimitive(PrimitiveType type)
        {
            var made = new GameObject(type.ToString());
            made.AddComponent<Renderer>();
            made.AddComponent<Collider>();
            return made;
        }

        public T AddComponent<T>() where T : Component
        {
            var made = (T)Activator.CreateInstance(typeof(T), true);
            made.gameObject = this;
            Engine.Components.Add(made);
            Engine.Call(made, "Awake");
            Engine.Call(made, "OnEnable");
            return made;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => Engine.Components.Where(each => each.gameObject == gameObject).OfType<T>().FirstOrDefault();
        public T GetComponentInParent<T>() => GetComponent<T>();
    }

    public class Behaviour : Component
    {
        public bool enabled { get; set; } = true;
        public bool isActiveAndEnabled => enabled;
    }

    public class MonoBehaviour : Behaviour { }

    public class ScriptableObject : Object { }

    public class Transform : Component
    {
        public Vector3 position { get; set; }
        public Vector3 localScale { get; set; }
        public Vector3 forward => new Vector3(0, 0, 1);
        public Vector3 right => new Vector3(1, 0, 0);
        public Vector3 up => new Vector3(0, 1, 0);
        public Transform parent { get; private set; }
        public void SetParent(Transform parent, bool worldPositionStays) => this.parent = parent;
        public void Rotate(float xAngle, float yAngle, float zAngle) { }
    }

    public sealed class Camera : Behaviour
    {
        public static Camera main { get; } = new GameObject("Main Camera").AddComponent<Camera>();
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static Vector3 operator *(float d, Vector3 a) => a * d;
        public static Vector3 operator -(Vector3 a) => a * -1;
    }

    public struct Ray
    {
        public Ray(Vector3 origin, Vector3 direction) => (this.origin, this.direction) = (origin, direction);
        public Vector3 origin { get; set; }
        public Vector3 direction { get; set; }
    }

    public struct RaycastHit
    {
        public Collider collider => Engine.Hit;
        public Vector3 point => Engine.Hit.transform.position;
    }

    public struct LayerMask
    {
        public static implicit operator int(LayerMask mask) => 0;
        public static implicit operator LayerMask(int value) => default;
    }

    public class Collider : Component { }

    public class Physics
    {
        public const int DefaultRaycastLayers = -5;

        public static bool Raycast(Ray ray, out RaycastHit hitInfo, float maxDistance, int layerMask)
        {
            hitInfo = default;
            return Engine.Hit != null;
        }
    }

    public struct Color { }

    public class ColorUtility
    {
        public static bool TryParseHtmlString(string htmlString, out Color color) => (color = default).Equals(color);
    }

    public class Material : Object
    {
        public Color color { get; set; }
    }

    public class Renderer : Component
    {
        public bool enabled { get; set; }
        public Material material { get; set; } = new Material();
    }

    public sealed class AudioClip : Object
    {
        internal float[] Data;
        public int samples => Data.Length / channels;
        public int channels { get; private set; }
        public int frequency { get; private set; }

        public static AudioClip Create(string name, int lengthSamples, int channels, int frequency, bool stream) =>
            new AudioClip { Data = new float[lengthSamples * channels], channels = channels, frequency = frequency };

        public bool GetData(float[] data, int offsetSamples)
        {
            for (int i = 0; i < data.Length; i++) data[i] = Data[(offsetSamples * channels + i) % Data.Length];
            return true;
        }

        public bool SetData(float[] data, int offsetSamples)
        {
            for (int i = 0; i < data.Length; i++) Data[(offsetSamples * channels + i) % Data.Length] = data[i];
            return true;
        }
    }

    public sealed class Microphone
    {
        public static AudioClip Recording; // not Unity's, nor is the next
        public static int Position;

        public static string[] devices => new[] { "Microphone" };
        public static void GetDeviceCaps(string deviceName, out int minFreq, out int maxFreq) => minFreq = maxFreq = 0;
        public static AudioClip Start(string deviceName, bool loop, int lengthSec, int frequency) => Recording = AudioClip.Create("", lengthSec * frequency, 1, frequency, false);
        public static void End(string deviceName) => (Recording, Position) = (null, 0);
        public static int GetPosition(string deviceName) => Position;
    }

    public sealed class AudioSource : Behaviour
    {
        public AudioClip clip { get; set; }
        public bool loop { get; set; }
        public bool spatialize { get; set; }
        public bool spatializePostEffects { get; set; }
        public float spatialBlend { get; set; }
        public float dopplerLevel { get; set; }
        public bool isPlaying { get; private set; }
        public void Play() => isPlaying = true;
    }

    public sealed class AudioListener : Behaviour
    {
        public static bool pause { get; set; }
    }

    public sealed class AudioSettings
    {
        public static int outputSampleRate => 48_000;
        public static void GetDSPBufferSize(out int bufferLength, out int numBuffers) => (bufferLength, numBuffers) = (512, 2);
    }

    public class PlayerPrefs
    {
        static readonly Dictionary<string, string> Values = new Dictionary<string, string>();
        public static bool HasKey(string key) => Values.ContainsKey(key);
        public static string GetString(string key) => Values.GetValueOrDefault(key, "");
        public static void SetString(string key, string value) => Values[key] = value;
        public static void Save() { }
    }

    public class TouchScreenKeyboard
    {
        public static TouchScreenKeyboard Opened; // not Unity's

        public enum Status { Visible, Done, Canceled, LostFocus }

        public static bool isSupported => true;
        public Status status => text == "" ? Status.Visible : Status.Done;
        public string text { get; set; }

        public static TouchScreenKeyboard Open(string text, TouchScreenKeyboardType keyboardType, bool autocorrection, bool multiline, bool secure, bool alert, string textPlaceholder) =>
            Opened = new TouchScreenKeyboard { text = text };
    }

    public class Debug
    {
        public static void Log(object message) => Engine.Log($"{message}");
        public static void LogWarning(object message) => Log(message);
        public static void LogError(object message) => Log(message);
        public static void LogException(Exception exception) => Log(exception);
    }

    public class Application
    {
        public static bool isEditor => false;
        public static bool isPlaying => true;
    }

    public class Time
    {
        public static int frameCount { get; set; }
    }

    public sealed class SystemInfo
    {
        public static string deviceName => "HoloLens";
    }

    public class Input
    {
        public static bool GetKeyDown(KeyCode key) => false;
    }

    public enum KeyCode { None }
    public enum PrimitiveType { Sphere, Cube }
    public enum TouchScreenKeyboardType { NumberPad }
    public enum RuntimeInitializeLoadType { SubsystemRegistration }

    public class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class DisallowMultipleComponent : Attribute { }
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute { public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { } }
}

namespace UnityEngine.Android
{
    public struct Permission
    {
        public const string Microphone = "android.permission.RECORD_AUDIO";
        public static bool HasUserAuthorizedPermission(string permission) => true;
        public static void RequestUserPermission(string permission) { }
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();

    public delegate void UnityAction<T0>(T0 arg0);

    public class UnityEvent
    {
        UnityAction listeners;
        public void AddListener(UnityAction call) => listeners += call;
        public void Invoke() => listeners?.Invoke();
    }

    public class UnityEvent<T0>
    {
        UnityAction<T0> listeners;
        public void AddListener(UnityAction<T0> call) => listeners += call;
        public void Invoke(T0 arg0) => listeners?.Invoke(arg0);
    }
}

namespace UnityEngine.Scripting
{
    public class PreserveAttribute : Attribute { }
    public class AlwaysLinkAssemblyAttribute : Attribute { }
}

namespace UnityEngine.Windows.Speech
{
    public enum ConfidenceLevel { High, Medium, Low, Rejected }

    public struct PhraseRecognizedEventArgs
    {
        public ConfidenceLevel confidence;
        public string text;
    }

    public static class PhraseRecognitionSystem
    {
        public static bool isSupported => true;
    }

    public sealed class KeywordRecognizer : IDisposable
    {
        public static KeywordRecognizer Running; // not Unity's, nor is Hear

        public delegate void PhraseRecognizedDelegate(PhraseRecognizedEventArgs args);

        public KeywordRecognizer(string[] keywords) => Keywords = keywords;
        public event PhraseRecognizedDelegate OnPhraseRecognized;
        public IEnumerable<string> Keywords { get; }
        public void Start() => Running = this;
        public void Dispose() => Running = null;

        public void Hear(string text)
        {
            if (Keywords.Contains(text)) OnPhraseRecognized?.Invoke(new PhraseRecognizedEventArgs { text = text });
        }
    }
}
